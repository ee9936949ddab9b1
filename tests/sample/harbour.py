"""A small service, from which FastAPI makes a description and the pages that show it."""

import enum
from datetime import date
from typing import Annotated, Literal

from fastapi import Cookie, Depends, FastAPI, Form, Header, Path, Query, Security, UploadFile
from fastapi.security import APIKeyHeader, OAuth2PasswordBearer
from pydantic import BaseModel, Field

app = FastAPI(
    title="Harbour",
    version="2.10",
    description="Berths and boats.\n\n# Rate limits\n\nSixty requests a minute.",
    openapi_tags=[{"name": "boats", "description": "Whatever floats."}],
)
token = OAuth2PasswordBearer("/token", scopes={"boats:write": "Change the register"})
key = APIKeyHeader(name="X-Harbour-Key")


class Rig(enum.StrEnum):
    """How the sails are set."""

    SLOOP = "sloop"
    KETCH = "ketch"


class Sail(BaseModel):
    kind: Literal["sail"]
    rig: Rig = Rig.SLOOP


class Motor(BaseModel):
    kind: Literal["motor"]
    kilowatts: float = Field(gt=0, description="Power at the shaft")


class Owner(BaseModel):
    email: str = Field(pattern=r"^\S+@\S+$", examples=["ada@example.org"])
    boats: list["Boat"] = []


class Boat(BaseModel):
    """A vessel in the register."""

    name: str = Field(max_length=40, description="As painted on the stern")
    drive: Sail | Motor = Field(discriminator="kind")
    owner: Owner | None = None
    tender: "Boat | None" = Field(None, description="The dinghy that it tows")
    launched: date | None = None
    call_sign: int | str | None = None
    fees: dict[str, float] = {}
    position: tuple[float, float] | None = None
    tonnage: int | None = Field(None, deprecated=True)


class Refusal(BaseModel):
    reason: str


@app.get("/boats", tags=["boats"])
def list_boats(
    rig: Rig | None = None,
    limit: Annotated[int, Query(ge=1, le=100, description="How many at most")] = 20,
    flag: Annotated[list[str] | None, Query()] = None,
    x_trace: Annotated[str | None, Header()] = None,
    visit: Annotated[str | None, Cookie()] = None,
) -> list[Boat]:
    """Page through the register."""


@app.post(
    "/boats",
    tags=["boats"],
    operation_id="registerBoat",
    status_code=201,
    responses={409: {"model": Refusal, "description": "The name is taken"}},
    dependencies=[Security(token, scopes=["boats:write"])],
)
def register_boat(boat: Boat) -> Boat:
    """Enter a new vessel, and reserve a berth for it."""


@app.get("/boats/mine", tags=["boats"], dependencies=[Depends(key)])
def my_boats() -> list[Boat]: ...


@app.get("/boats/{boat_id}", tags=["boats"])
def read_boat(boat_id: Annotated[int, Path(description="Its number in the register")]) -> Boat: ...


@app.delete("/boats/{boat_id}", tags=["boats"], status_code=204, deprecated=True)
def scuttle_boat(boat_id: int) -> None:
    """Strike a vessel from the register."""


@app.put("/boats/{boat_id}/photo", tags=["boats"])
def upload_photo(boat_id: int, photo: UploadFile, caption: Annotated[str, Form()] = "") -> None:
    """Attach a picture."""


@app.post("/token")
def log_in(username: Annotated[str, Form()], password: Annotated[str, Form()]) -> dict[str, str]:
    """Exchange a password for a token."""


@app.webhooks.post("boat-arrived")
def boat_arrived(boat: Refusal) -> None:
    """Sent when a vessel ties up."""

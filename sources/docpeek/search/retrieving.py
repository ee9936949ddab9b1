# MOVED
from docpeek.search.retrieval import retrieve as retrieve
from docpeek.search.retrievers import retriever_for as retriever_for

# MOVED
from docpeek.fetching.cache import cached_packages, package_draft, packages_folder, store_package
from docpeek.fetching.cache import find_package as find_package
from docpeek.fetching.cache import remove_package as remove_package

draft_folder = package_draft  # RENAMED
home_of_packages = packages_folder  # RENAMED
keep_package = store_package  # RENAMED
packages_in = cached_packages  # RENAMED

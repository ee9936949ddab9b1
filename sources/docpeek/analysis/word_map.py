# MOVED
from docpeek.analysis.inverted_index import Batch as Batch
from docpeek.analysis.inverted_index import InvertedIndex, index_batch, merge_shards
from docpeek.analysis.inverted_index import batches_of as batches_of
from docpeek.analysis.inverted_index import named_entries as named_entries

WordMap = InvertedIndex  # RENAMED
map_batch = index_batch  # RENAMED
join_parts = merge_shards  # RENAMED

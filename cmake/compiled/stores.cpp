// The part of hgnn::compiled that depends on whether libpq and DuckDB are there.
#include "hgnn/formats/parquet-inl.hpp"
#include "hgnn/tables/postgres_rows-inl.hpp"

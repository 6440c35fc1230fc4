// The rows of a query to PostgreSQL, in a program that has libpq (hgnn::postgres).
#pragma once

#include <memory>

#include "hgnn/formats/address.hpp"
#include "hgnn/formats/detail/sql.hpp"
#include "hgnn/formats/detail/storage.hpp"
#include "hgnn/tables/rows.hpp"

namespace hgnn::detail {

/// All queries through one storage see one state of the database. The server sends only the columns
/// that are needed.
std::unique_ptr<Rows> postgres_rows(const SqlQuery& query, const Storage& storage);

}  // namespace hgnn::detail

#ifndef HGNN_COMPILED
#include "hgnn/tables/postgres_rows-inl.hpp"
#endif

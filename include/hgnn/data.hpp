// Data sets from tables and folders.
#pragma once

#include "hgnn/data/draft_manifest.hpp"
#include "hgnn/data/draft_options.hpp"
#include "hgnn/data/embedding_cache.hpp"
#include "hgnn/data/load_dataset.hpp"
#include "hgnn/data/load_options.hpp"
#include "hgnn/data/new_rows.hpp"
#include "hgnn/data/not_shared.hpp"
#include "hgnn/data/tu.hpp"

// Features from random walks: JUST and metapath2vec.
#pragma once

#include "hgnn/embed/just.hpp"
#include "hgnn/embed/just_walks.hpp"
#include "hgnn/embed/meta_path_walks.hpp"
#include "hgnn/embed/skip_gram.hpp"

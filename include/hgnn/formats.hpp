// File formats: bytes to values and back.
#pragma once

#include "hgnn/formats/csv_output.hpp"
#include "hgnn/formats/dimacs.hpp"
#include "hgnn/formats/file.hpp"
#include "hgnn/formats/graph6.hpp"
#include "hgnn/formats/json.hpp"
#include "hgnn/formats/json_fields.hpp"
#include "hgnn/formats/libsvm.hpp"
#include "hgnn/formats/memory_files.hpp"
#include "hgnn/formats/npy.hpp"
#include "hgnn/formats/parameter_file.hpp"
#include "hgnn/formats/pyg.hpp"
#include "hgnn/formats/sample_file.hpp"
#include "hgnn/formats/solution_files.hpp"
#include "hgnn/formats/text.hpp"
#include "hgnn/formats/time.hpp"
#include "hgnn/formats/vectors.hpp"

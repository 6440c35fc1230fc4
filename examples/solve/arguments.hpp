// What the commands that need SCIP are given. main.cpp fills these in.
#pragma once

#include <optional>
#include <string>

#include "hgnn/opt/lp_result.hpp"

namespace solve {

struct Arguments {
    std::string path;  // the file or the folder that is read
    std::string out;
    bool json = false;

    std::string method = "pdhg";
    std::optional<double> tolerance;
    hgnn::LpLimits limits;
    bool classes = false;
};

void lp(const Arguments& arguments);

}  // namespace solve

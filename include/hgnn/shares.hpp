// Data that is too large for one process: shares of it for a team, and blocks of those.
#pragma once

#include "hgnn/shares/share_answers.hpp"
#include "hgnn/shares/shares.hpp"

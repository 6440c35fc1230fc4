// A service that takes rows and new runs while it answers, and its requests as JSON.
#pragma once

#include "hgnn/live/answer_json.hpp"
#include "hgnn/live/live_service.hpp"
#include "hgnn/live/requests.hpp"

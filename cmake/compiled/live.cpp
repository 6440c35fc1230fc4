// The part of hgnn::compiled that serves live. It needs no Eigen.
#include "hgnn/formats/arrow-inl.hpp"
#include "hgnn/live/answer_json-inl.hpp"
#include "hgnn/live/live_service-inl.hpp"
#include "hgnn/live/requests-inl.hpp"

// The part of hgnn::compiled with the tape and its operations.
#include "hgnn/train/compose-inl.hpp"

// The part of hgnn::compiled for data in shares and blocks.
#include "hgnn/shares/shares-inl.hpp"

// It is linked twice, so a missing `inline` fails to link.
#include <hgnn/hgnn.hpp>

// Results as HTML and SVG.
#pragma once

#include "hgnn/report/html.hpp"
#include "hgnn/report/page.hpp"
#include "hgnn/report/report.hpp"
#include "hgnn/report/result_sections.hpp"
#include "hgnn/report/svg.hpp"

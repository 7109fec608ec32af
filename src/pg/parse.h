// Reading values of built-in types from text.
#pragma once

#include "pg/convert.h"

namespace tagging::pg {

// Bad text is an Error, which unlike the server's can be caught.
Datum parse_value(Oid type, std::string_view text);

// The first order of day, month and year that DateStyle can name under which a text is a timestamptz.
std::optional<std::string_view> date_order_that_reads(std::string_view text);

}  // namespace tagging::pg

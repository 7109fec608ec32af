// The rows of the view tags.
#pragma once

#include "service/views/view_tables.h"

namespace tagging {

std::unique_ptr<pg::PartScan> scan_tags(const std::string& tenant);
pg::TableEstimate estimate_tags(Reader& reader, const pg::ScanRequest& request);

std::vector<TagId> roots_with_slugs(Reader& reader, const pg::Wanted::Texts& slugs);

// Those that a request's conditions on slugs and names allow. No value if it has none.
std::optional<std::vector<TagId>> wanted_roots(Reader& reader, const pg::ScanRequest& request);

}  // namespace tagging

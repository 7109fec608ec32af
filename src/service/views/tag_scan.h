// The rows of the view tags.
#pragma once

#include "service/views/view_tables.h"

namespace tagging {

std::unique_ptr<pg::PartScan> scan_tags(const std::string& tenant);
pg::TableEstimate estimate_tags(Reader& reader, const pg::ScanRequest& request);

std::vector<TagId> roots_with_slugs(Reader& reader, const pg::Wanted::Texts& slugs);
std::vector<TagId> members_of_roots(Reader& reader, const std::vector<TagId>& roots);

// Those that a request's conditions on slugs and names allow, in order. No value if it has none.
using WantedRoots = std::optional<std::vector<TagId>>;
WantedRoots wanted_roots(Reader& reader, const pg::ScanRequest& request);

}  // namespace tagging

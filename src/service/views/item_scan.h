// Finding the items whose rows a query of taggings, item_tags or items may want.
#pragma once

#include "service/views/item_rows.h"

namespace tagging {

std::unique_ptr<pg::PartScan> scan_items(ItemView view, const std::string& tenant);
pg::TableEstimate estimate_items(ItemView view, Reader& reader, const pg::ScanRequest& request);

bool wants_suggestions(const pg::ScanRequest& request);

// What the names and keys in a request stand for.
struct ResolvedRequest {
    WantedRoots roots;
    std::optional<std::vector<ItemNumber>> items;
};
ResolvedRequest resolve_request(Reader& reader, const pg::ScanRequest& request);

// Every item that has a row which the request allows, and perhaps others. No value stands for all.
std::optional<ItemSet> wanted_items(Reader& reader, const pg::ScanRequest& request,
                                    const ResolvedRequest& resolved);

// The first `count` times and items after `from` in the request's range and direction.
std::vector<TimeAndItem> times_after(ItemView view, Reader& reader, const pg::ScanRequest& request,
                                     std::optional<TimeAndItem> from, size_t count);

}  // namespace tagging

// What a scan of one tenant's items will find: counted in the index, and judged from a few items' rows.
#include <set>

#include "service/views/item_scan.h"

namespace tagging {
namespace {

struct ItemSample {
    double items = 0;
    double rows = 0;
    double rows_in_range = 0;
    double times = 0;  // distinct ones within each item
    std::set<std::string> scopes;
};

ItemSample sample_items(ItemView view, Reader& reader, const pg::ScanRequest& request,
                        const WantedRoots& roots, const ItemSet& items) {
    const pg::Wanted& range = request.wanted[view_column::kTime];
    const int64_t wanted = range.has_range ? 96 : 24;
    ItemRows maker(view, reader, request, roots);
    UnpackedItem unpacked;
    ItemSample sample;
    ItemNumber last = 0;
    for (int64_t step = 0; step < wanted; ++step) {
        const auto from =
            std::max(static_cast<ItemNumber>(reader.index.highest_item() * step / wanted), last + 1);
        reader.index.ascend(items, from, [&](ItemNumber number) { return last = number, false; });
        if (last < from) {
            break;
        }
        const Item item = reader.items.item(last);
        maker.unpack(item, unpacked);
        std::vector<Microseconds> times;
        for (const UnpackedItem::Row row : unpacked.rows) {
            if (const std::optional<Microseconds> time = maker.time_of(item, row)) {
                times.push_back(*time);
                sample.rows_in_range += range.is_in_range(*time) ? 1 : 0;
            }
        }
        sort_unique(times);
        ++sample.items;
        sample.rows += static_cast<double>(unpacked.rows.size());
        sample.times += static_cast<double>(times.size());
        sample.scopes.insert(item.scope);
    }
    return sample;
}

}  // namespace

pg::TableEstimate estimate_items(ItemView view, Reader& reader, const pg::ScanRequest& request) {
    constexpr size_t kMostTimesCounted = 4096;
    const ItemSet all = reader.index.all_items();
    const ResolvedRequest resolved = resolve_request(reader, request);
    const std::optional<ItemSet> wanted = wanted_items(reader, request, resolved);
    const ItemSet items = wanted ? remembered(*wanted, chunk_of(reader.index.highest_item())) : all;
    const ItemSample sample = sample_items(view, reader, request, resolved.roots, items);
    const auto per_item = [&](double sum) { return std::max(sum, 0.5) / std::max(sample.items, 1.0); };

    pg::TableEstimate estimate;
    estimate.all_records = static_cast<double>(reader.index.count(all));
    estimate.records = wanted ? static_cast<double>(reader.index.count(items)) : estimate.all_records;
    estimate.rows = estimate.records * per_item(sample.rows);
    estimate.times = estimate.all_records * std::max(1.0, per_item(sample.times));
    if (request.wanted[view_column::kTime].has_range && estimate.times > 0) {
        const size_t counted = times_after(view, reader, request, std::nullopt, kMostTimesCounted).size();
        double share = std::min(1.0, static_cast<double>(counted) / estimate.times);
        if (counted == kMostTimesCounted) {
            share = std::max(share, sample.rows_in_range / std::max(sample.rows, 1.0));
        }
        estimate.rows *= share;
        estimate.times *= share;
    }

    auto& distinct = estimate.distinct;
    distinct[view_column::kItem] = std::max(1.0, estimate.records);
    // An id leads to an item only together with a type.
    distinct[view_column::kItemId] =
        request.wanted[view_column::kItemType].texts ? distinct[view_column::kItem] : 1;
    distinct[view_column::kTag] = distinct[view_column::kName] = std::max(1, reader.tags.highest_id());
    distinct[view_column::kTime] = std::max(1.0, std::min(estimate.rows, estimate.times));
    // Few scopes in the sample are likely all that there are.
    const auto scopes = static_cast<double>(sample.scopes.size());
    distinct[view_column::kScope] = scopes * 2 <= sample.items ? scopes : 0;
    distinct[view_column::kState] = distinct[view_column::kSource] = distinct[view_column::kItemType] = 2;
    return estimate;
}

}  // namespace tagging

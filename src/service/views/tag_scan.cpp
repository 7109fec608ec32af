#include "service/views/tag_scan.h"

#include "service/read/taggings.h"

namespace tagging {
namespace {

// A tag's name is always one of the names that lead to it.
std::vector<TagId> roots_with_names(Reader& reader, const pg::Wanted::Texts& names) {
    std::vector<TagId> roots;
    for (const std::string& name : names) {
        const std::optional<std::string> slug = try_slug_of(name);
        for (const Name& row : slug ? reader.tags.names_with(identity_of(*slug)) : std::vector<Name>()) {
            if (const TagHead& root = reader.vocabulary.root_of(row.tag); root.name == name) {
                roots.push_back(root.id);
            }
        }
    }
    sort_unique(roots);
    return roots;
}

std::optional<std::vector<TagId>> roots_to_look_up(Reader& reader, const pg::ScanRequest& request) {
    std::optional<std::vector<TagId>> roots = wanted_roots(reader, request);
    if (const pg::Wanted& ids = request.wanted[view_column::kTagId]; !roots && ids.has_range) {
        roots = reader.tags.roots_between(ids.low, ids.high);
    }
    return roots;
}

class TagScan final : public pg::PartScan {
  public:
    explicit TagScan(std::string tenant) : tenant_(std::move(tenant)) {}

    void rewind() override { place_ = {}; }

    bool fill(const pg::ScanRequest& request, pg::WorkClaims& claims, pg::RowBatch& rows) override {
        bool has_more = false;
        if (place_.is_started || claims.claim_next_piece()) {
            read_tenant(tenant_, Right::Inspect,
                        [&](Reader& reader) { has_more = fill(reader, request, rows); });
        }
        return has_more;
    }

  private:
    bool fill(Reader& reader, const pg::ScanRequest& request, pg::RowBatch& rows) {
        if (!std::exchange(place_.is_started, true)) {
            place_.roots = roots_to_look_up(reader, request);
        }
        if (place_.roots) {
            for (; place_.next_root < place_.roots->size() && !rows.is_full(); ++place_.next_root) {
                add_row(reader, reader.tags.get((*place_.roots)[place_.next_root]), std::nullopt, rows);
            }
            return place_.next_root < place_.roots->size();
        }
        // The stored counts leave out restricted items.
        std::optional<std::span<const int32_t>> usage;
        if (rows.needs(view_column::kCarriers) && reader.index.count(reader.index.restricted_items()) == 0) {
            usage = reader.index.own_usage();
        }
        reader.tags.for_each_root_after(std::string(place_.last_slug), [&](const Tag& root) {
            if (request.wanted[view_column::kState].allows(state_name(root))) {
                add_row(reader, root, usage, rows);
                place_.last_slug = root.slug;
            }
            return !rows.is_full();
        });
        return rows.is_full();
    }

    void add_row(Reader& reader, const Tag& root, std::optional<std::span<const int32_t>> usage,
                 pg::RowBatch& rows) const {
        rows.add([&](pg::ColumnRole role) {
            switch (role) {
                case view_column::kTenant:
                    return rows.cell(tenant_);
                case view_column::kTagId:
                    return rows.cell(root.id);
                case view_column::kTag:
                    return rows.cell(root.slug);
                case view_column::kName:
                    return rows.cell(root.name);
                case view_column::kDescription:
                    return rows.cell(root.description);
                case view_column::kColor:
                    return rows.cell(root.color);
                case view_column::kState:
                    return rows.cell(state_name(root));
                case view_column::kArchived:
                    return rows.cell(root.archived);
                case view_column::kListed:
                    return rows.cell(root.listed);
                case view_column::kActor:
                    return rows.cell(root.created_by);
                case view_column::kTime:
                    return rows.cell(root.created_at);
                default:
                    return rows.cell(usage && !reader.vocabulary.merges().involves(root.id)
                                         ? Merges::count_in(*usage, root.id)
                                         : reader.index.count(carriers_of(reader, root.id)));
            }
        });
    }

    std::string tenant_;
    struct Place {
        bool is_started = false;
        std::optional<std::vector<TagId>> roots;
        size_t next_root = 0;
        std::string last_slug;
    } place_;
};

}  // namespace

std::unique_ptr<pg::PartScan> scan_tags(const std::string& tenant) {
    return std::make_unique<TagScan>(tenant);
}

pg::TableEstimate estimate_tags(Reader& reader, const pg::ScanRequest& request) {
    pg::TableEstimate estimate;
    const TagId highest = reader.tags.highest_id();
    const pg::Wanted& ids = request.wanted[view_column::kTagId];
    const auto roots = wanted_roots(reader, request);
    estimate.all_records = highest;
    estimate.records = roots ? static_cast<double>(roots->size())
                             : std::max(0.0, std::min<double>(static_cast<double>(ids.high), highest) -
                                                 std::max(static_cast<double>(ids.low), 1.0) + 1);
    estimate.rows = estimate.records;
    for (const int role : {view_column::kTagId, view_column::kTag, view_column::kName}) {
        estimate.distinct[role] = std::max(1.0, estimate.rows);
    }
    return estimate;
}

std::vector<TagId> roots_with_slugs(Reader& reader, const pg::Wanted::Texts& slugs) {
    std::vector<TagId> roots;
    reader.tags.for_each_root(pg::Texts(slugs.begin(), slugs.end()),
                              [&](const Tag& root) { roots.push_back(root.id); });
    return roots;
}

std::optional<std::vector<TagId>> wanted_roots(Reader& reader, const pg::ScanRequest& request) {
    if (const auto& slugs = request.wanted[view_column::kTag].texts) {
        return roots_with_slugs(reader, *slugs);
    }
    const auto& names = request.wanted[view_column::kName].texts;
    return names ? std::optional(roots_with_names(reader, *names)) : std::nullopt;
}

}  // namespace tagging

#include "service/views/tag_scan.h"

#include "service/read/taggings.h"

namespace tagging {
namespace {

// A tag's name is always one of the names that lead to it.
std::vector<TagId> roots_with_names(Reader& reader, const pg::Wanted::Texts& names) {
    std::vector<TagId> roots;
    for (const std::string& name : names) {
        pg::check_for_interrupts();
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

// It looks up the roots that are named, or else goes through a range of ids.
class TagScan final : public pg::PartScan {
  public:
    explicit TagScan(std::string tenant) : tenant_(std::move(tenant)) {}

    void rewind() override { place_ = {}; }

    bool fill(const pg::ScanRequest& request, pg::WorkClaims& claims, pg::RowBatch& rows) override {
        read_tenant(tenant_, Right::Inspect, [&](Reader& reader) { fill(reader, request, claims, rows); });
        return place_.next < place_.end;
    }

  private:
    void fill(Reader& reader, const pg::ScanRequest& request, pg::WorkClaims& claims, pg::RowBatch& rows) {
        constexpr int64_t kTagsInPiece = 1024;
        if (!std::exchange(place_.is_started, true)) {
            start(reader, request);
        }
        while (place_.next < place_.end) {
            const int64_t first =
                std::exchange(place_.next, std::min(place_.next + kTagsInPiece, place_.end));
            if (!claims.claim_next_piece()) {
                continue;
            }
            if (!place_.roots) {
                return add_range(reader, static_cast<TagId>(first), static_cast<TagId>(place_.next - 1),
                                 rows);
            }
            for (const TagId root : std::span(*place_.roots).subspan(first, place_.next - first)) {
                add_row(reader, reader.tags.get(root), std::nullopt, rows);
            }
            return;
        }
    }

    void start(Reader& reader, const pg::ScanRequest& request) {
        const pg::Wanted& ids = request.wanted[view_column::kTagId];
        place_.roots = wanted_roots(reader, request);
        place_.next = place_.roots ? 0 : std::max<int64_t>(ids.low, 1);
        place_.end = place_.roots ? std::ssize(*place_.roots)
                                  : std::min<int64_t>(ids.high, reader.tags.highest_visible_id()) + 1;
    }

    void add_range(Reader& reader, TagId first, TagId last, pg::RowBatch& rows) const {
        constexpr TagId kMostCountedSingly = 16;
        // The stored counts leave out restricted items.
        std::optional<std::span<const int32_t>> usage;
        if (rows.needs_any(pg::bits_for(view_column::kCarriers)) && last - first >= kMostCountedSingly &&
            reader.index.count(reader.index.restricted_items()) == 0) {
            usage = reader.index.own_usage();
        }
        const auto add_if_root = [&](const Tag& tag) {
            if (!tag.merged_into && tag.state != TagState::Deleted) {
                add_row(reader, tag, usage, rows);
            }
        };
        if (rows.needs_any(pg::bits_for(view_column::kDescription, view_column::kColor, view_column::kActor,
                                        view_column::kTime))) {
            return reader.tags.for_each_between(first, last, add_if_root);
        }
        Tag tag;
        for (TagId id = first; id <= last; ++id) {
            if (std::optional<TagHead> head = reader.index.find_tag(id)) {
                static_cast<TagHead&>(tag) = std::move(*head);
                add_if_root(tag);
            }
        }
    }

    void add_row(Reader& reader, const Tag& root, std::optional<std::span<const int32_t>> usage,
                 pg::RowBatch& rows) const {
        rows.add(pg::bits_for(view_column::kTenant), [&](pg::ColumnRole role) {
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
        WantedRoots roots;
        int64_t next = 0;  // an id, or a place among the roots
        int64_t end = 0;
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
    std::ranges::sort(roots);
    return roots;
}

std::vector<TagId> members_of_roots(Reader& reader, const std::vector<TagId>& roots) {
    std::vector<TagId> tags;
    for (const TagId root : roots) {
        std::ranges::copy(reader.vocabulary.members_of(root), std::back_inserter(tags));
    }
    return tags;
}

WantedRoots wanted_roots(Reader& reader, const pg::ScanRequest& request) {
    if (const auto& slugs = request.wanted[view_column::kTag].texts) {
        return roots_with_slugs(reader, *slugs);
    }
    const auto& names = request.wanted[view_column::kName].texts;
    return names ? std::optional(roots_with_names(reader, *names)) : std::nullopt;
}

}  // namespace tagging

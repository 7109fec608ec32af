#include "service/views/item_rows.h"

#include "service/fields/values.h"
#include "service/read/taggings.h"

namespace tagging {

ItemRows::ItemRows(ItemView view, Reader& reader, const pg::ScanRequest& request, const WantedRoots& roots)
    : view_(view), reader_(reader), request_(request), roots_(roots) {
    for (const int role : {view_column::kTag, view_column::kName, view_column::kState, view_column::kSource,
                           view_column::kActor}) {
        if (request.wanted[role].not_null || request.wanted[role].only_null) {
            tested_.push_back(role);
        }
    }
}

void ItemRows::unpack(const Item& item, UnpackedItem& unpacked) {
    if (view_ != ItemView::Items) {
        unpack_taggings(item.packed_taggings, unpacked.taggings);
    }
    choose_rows(unpacked);
}

void ItemRows::choose_rows(UnpackedItem& unpacked) {
    auto& [taggings, rows] = unpacked;
    rows.clear();
    if (roots_) {
        std::erase_if(taggings, [&, &merges = reader_.vocabulary.merges()](const Tagging& tagging) {
            return !std::ranges::binary_search(*roots_, merges.root_for(tagging.tag));
        });
    }
    if (view_ == ItemView::Taggings) {
        taggings = taggings_by_root(reader_.vocabulary, std::move(taggings));
    }
    if (view_ != ItemView::ItemTags || shows_each(taggings)) {
        for (const Tagging& tagging : taggings) {
            rows.push_back(&tagging);
        }
    } else {
        Visibility& anyone = anyone_ ? *anyone_ : anyone_.emplace(reader_, viewpoint_);
        for (const auto [root, tagging] : anyone.shown_of(taggings)) {
            taggings[tagging - taggings.data()].tag = root->id;
            rows.push_back(tagging);
        }
    }
    if (rows.empty() && view_ != ItemView::ItemTags) {
        rows.push_back(nullptr);
    }
    if (!tested_.empty()) {
        std::erase_if(rows, [&](UnpackedItem::Row row) { return !is_wanted(row); });
    }
}

// True of most items, whose tags then need not be looked up.
bool ItemRows::shows_each(const std::vector<Tagging>& taggings) {
    constexpr size_t kMostCompared = 16;
    return taggings.size() <= kMostCompared && std::ranges::all_of(taggings, [&](const Tagging& tagging) {
               return tagging.active() && reader_.vocabulary.is_plain(tagging.tag) &&
                      std::ranges::count(taggings, tagging.tag, &Tagging::tag) == 1;
           });
}

bool ItemRows::is_wanted(UnpackedItem::Row row) const {
    return std::ranges::all_of(tested_,
                               [&](int role) { return request_.wanted[role].allows(text_of(role, row)); });
}

std::optional<std::string_view> ItemRows::text_of(pg::ColumnRole role, UnpackedItem::Row row) const {
    if (row == nullptr) {
        return std::nullopt;
    }
    const auto root = [&]() -> const TagHead& { return reader_.vocabulary.tag(row->tag); };
    switch (role) {
        case view_column::kTag:
            return root().slug;
        case view_column::kName:
            return root().name;
        case view_column::kState:
            return state_name(root(), *row);
        case view_column::kSource:
            return kSourceNames[static_cast<size_t>(row->source)];
        case view_column::kActor:
            return row->actor;
        default:
            // A rename or a merge can have made a stored spelling the tag's name.
            if (!row->spelling || is_same_spelling(spelling_of(root(), *row), root().name)) {
                return std::nullopt;
            }
            return spelling_of(root(), *row);
    }
}

void ItemRows::add(const Item& item, UnpackedItem::Row row, pg::RowBatch& rows) {
    constexpr pg::ColumnRoles kOfTenant = pg::bits_for(view_column::kTenant);
    const bool is_same_item = std::exchange(last_added_, item.number) == item.number;
    rows.add(kOfTenant | (is_same_item ? kItemSummaryColumns : 0), [&](pg::ColumnRole role) {
        switch (role) {
            case view_column::kTenant:
                return rows.cell(reader_.tenant.name);
            case view_column::kItem:
                return rows.cell(item.key);
            case view_column::kItemType:
                return rows.cell(item_type_of(item.key));
            case view_column::kItemId:
                return rows.cell(item_id_of(item.key));
            case view_column::kScope:
                return rows.cell(scope_or_null(item.scope));
            case view_column::kRestricted:
                return rows.cell(item.restricted);
            case view_column::kItemCreatedAt:
                return rows.cell(item.created_at);
            case view_column::kTime:
                return rows.cell(time_of(item, row));
            case view_column::kConfidence:
                return rows.cell(row != nullptr ? row->confidence : std::nullopt);
            case view_column::kFields:
                return rows.cell(
                    json_of_values(
                        fields_ ? *fields_ : fields_.emplace(unpack_fields(reader_.tenant.packed_fields)),
                        item.packed_values)
                        .text());
            default:
                return rows.cell(text_of(role, row));
        }
    });
}

}  // namespace tagging

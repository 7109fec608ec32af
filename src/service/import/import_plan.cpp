#include "service/import/import_plan.h"

#include "core/names/name.h"

namespace tagging {

// Throws for a bad name, before the row has left a trace.
void ImportPlan::note(ImportRow& row) {
    if (row.has_tag()) {
        row.spelling_number = spellings_.intern(row.spelling).number;
        uses_.resize(spellings_.size());
        Use& use = uses_[row.spelling_number];
        if (use.rows == 0) {
            slug_of(tag_in(row.spelling));
            if (const auto name = name_in(row.spelling)) {
                slug_of(*name);
            }
            if (const std::string_view typed = typed_in(row.spelling); typed != tag_in(row.spelling)) {
                slug_of(typed);
            }
        }
        ++use.rows;
        if (row.arrival() < use.first) {
            use.first = row.arrival();
            use.first_actor = row.actor;
        }
        if (row.hides_tag() && row.arrival() < use.first_hiding) {
            use.first_hiding = row.arrival();
            use.state = row.state == GivenState::Hidden ? TagState::Hidden : TagState::Pending;
            hides_a_tag_ = true;
        }
    }
    names_a_scope_ = names_a_scope_ || !row.placement.scope.value_or("").empty();
    ++rows_;
}

void ImportPlan::add(ImportItem& item, ImportReport& report) {
    keep_rows(
        item, [&](ImportRow& row) { note(row); },
        [&](const ImportRow& row, const Error& error) {
            report.reject(label_of(tenant_, item.key, row), error);
        });
    if (!item.rows.empty()) {
        pack_item(packed_, item.key, item.rows);
        const auto key = item.arrival().key();
        items_.add({key.data(), key.size()}, packed_);
    }
}

void ImportPlan::for_each_item(const std::function<void(ImportItem&)>& visit) {
    ImportItem item;
    for (items_.rewind(); !items_.done(); items_.advance()) {
        unpack_item(items_.current().value, item);
        visit(item);
    }
}

}  // namespace tagging

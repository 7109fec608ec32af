// The tag that each spelling of an import leads to. A missing one is a draft until it is created.
#pragma once

#include <deque>

#include "service/import/import_plan.h"
#include "service/write/fields.h"

namespace tagging {

class ImportTags {
  public:
    // Writes nothing.
    ImportTags(Writer& writer, ImportPlan& plan);

    void create_drafts();
    void report_folded(ImportReport& report);

    // In characters, or 0.
    [[nodiscard]] int32_t longest_new_slug() const;

    // Throws if the tenant refuses the row, and then has changed nothing.
    void apply(const ImportRow& row, ItemEdit& edit);

  private:
    // Until it is created it has a negative id, which tells its place among the drafts.
    struct Draft {
        TagHead tag;
        uint32_t spelling;  // that creates it
        Arrival hidden_by = {};
    };

    const TagHead& find_or_draft(uint32_t spelling, std::string_view drafted_identity);
    Draft* draft_for(uint32_t spelling);
    void hold_for_review();
    const GivenValues& values_in(std::string_view json);
    void pin_names(const std::vector<std::pair<uint32_t, TagId>>& named);

    Writer& writer_;
    ImportPlan& plan_;
    std::deque<Draft> drafts_;                                  // in the order of their identities
    std::vector<const TagHead*> roots_;                         // by spelling; null for one that is refused
    std::vector<std::optional<std::string>> stored_spellings_;  // by spelling, once the tags exist
    std::map<uint32_t, Error> refusals_;                        // by spelling

    pg::Scratch scratch_;
    std::string last_json_;
    GivenValues last_values_;
};

}  // namespace tagging

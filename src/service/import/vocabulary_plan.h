// What the rows of a vocabulary ask of one tenant: its tags, and the tag that each synonym leads to.
#pragma once

#include <deque>
#include <unordered_map>

#include "service/import/import_report.h"
#include "service/vocabulary/curation.h"

namespace tagging {

struct VocabularyRow {
    int64_t number = 0;
    std::string tag;         // trimmed
    std::string synonym_of;  // trimmed; empty in the row of a tag
    int64_t uses = 0;
    std::optional<std::string> description;
    std::optional<std::string> color;
};

// A spelling, in any letter case, that should lead to a tag.
struct PlannedName {
    TypedName name;
    const VocabularyRow* row;  // null for a target that no row lists
    int64_t uses = 0;
    PlannedName* target = nullptr;  // of a synonym; a tag, when the plan is complete
    PlannedName* stored = nullptr;  // for a synonym that the tenant has: the same name, as a tag
    bool is_reported = false;       // its row is
    bool is_dropped = false;        // it has no tag to lead to
    TagId tag = 0;                  // of a tag, once it is found or created
    bool changed = false;
    std::vector<const VocabularyRow*> repeats = {};  // further rows that say the same

    PlannedName& destination() { return target != nullptr ? *target : *this; }
};

[[noreturn]] void fail_on_dropped_target(std::string_view synonym);

// It writes nothing. No choice depends on the order of the rows.
class VocabularyPlan {
  public:
    VocabularyPlan(Writer& writer, std::vector<VocabularyRow>& rows, ImportReport& report);

    // Each has the most used first, and tags before synonyms of the same use.
    using NamesByIdentity = std::map<std::string_view, std::vector<PlannedName*>>;
    NamesByIdentity& names() { return by_identity_; }

    // Runs a check that writes nothing. If it throws, reports the name's rows, and returns false.
    bool passes(PlannedName& planned, const std::function<void()>& check);

  private:
    bool passes(const VocabularyRow* row, const std::function<void()>& check);
    void check_can_be_tag(const TypedName& name);
    PlannedName& add(TypedName name, const VocabularyRow* row);
    PlannedName* find(std::string_view spelling);
    bool is_stored(const TypedName& name);
    PlannedName* find_target(const TypedName& name);
    PlannedName* find_alike_tag(const TypedName& name);
    PlannedName& add_target(const TypedName& name, PlannedName* tag);

    void add_tag(const VocabularyRow& row);
    void add_synonyms(std::span<VocabularyRow> rows);
    void follow_chain(PlannedName& start);
    PlannedName& break_cycle(std::span<PlannedName*> cycle);

    Writer& writer_;
    ImportReport& report_;
    std::deque<PlannedName> names_;
    std::unordered_map<std::string, PlannedName*> by_key_;
    NamesByIdentity by_identity_;
};

}  // namespace tagging

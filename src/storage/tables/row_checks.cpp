#include "storage/tables/row_checks.h"

#include <algorithm>
#include <map>

#include "core/names/name.h"
#include "storage/tables/groups.h"
#include "storage/tables/implications.h"
#include "storage/tables/merges.h"

extern "C" {
#include <datatype/timestamp.h>
#include <mb/pg_wchar.h>
}

namespace tagging {
namespace {

// Readers keep arrays by tag id. Only writes that roll back leave ids unused.
constexpr int64_t kMaxUnusedTagIds = 50'000'000;

template <typename Enum>
bool is_within(Enum value, Enum last) {
    return value >= Enum{} && value <= last;
}

bool is_possible_tagging(const Tagging& tagging) {
    const double confidence = tagging.confidence.value_or(0);
    return IS_VALID_TIMESTAMP(tagging.added_at) && confidence >= 0 && confidence <= 1 &&
           (tagging.by_model() ? tagging.confidence.has_value() : tagging.active()) &&
           (!tagging.spelling || tagging.spelling->empty() || try_slug_of(*tagging.spelling));
}

bool is_text(std::string_view bytes) {
    return pg_verifymbstr(bytes.data(), static_cast<int>(bytes.size()), true);
}

bool is_possible(const StoredValue& stored, const std::vector<Field>& fields) {
    const auto field = std::ranges::find(fields, stored.field, &Field::id);
    const auto& [number, text] = stored.value;
    bool possible = field != fields.end() && field->type == stored.type;
    switch (stored.type) {
        case FieldType::Timestamptz:
            return possible && (IS_VALID_TIMESTAMP(number) || TIMESTAMP_NOT_FINITE(number));
        case FieldType::Boolean:
            return possible && (number == 0 || number == 1);
        case FieldType::Text:
            return possible && text.size() <= kMaxFieldTextBytes && is_text(text);
        case FieldType::Tsvector:
            for_each_word(text, [&](std::string_view word, auto /*positions*/) {
                possible = possible && is_text(word);
            });
            return possible;
        default:
            return possible;
    }
}

class RowChecker {
  public:
    RowChecker(pg::Store& store, const Tenant& tenant, const std::function<void(std::string)>& report,
               const SomeRows* only = nullptr)
        : store_(store), tenant_(tenant), report_(report), only_(only) {}

    bool run() {
        require_possible(is_sound([&] { fields_ = unpack_fields(tenant_.packed_fields); }) &&
                             std::ranges::all_of(fields_, is_text, &Field::name),
                         "tenant", tenant_.name);
        scan<TagHead>(&RowChecker::check_tag);
        if (highest_id_ - tag_count_ > kMaxUnusedTagIds) {
            require_possible(false, "tag", std::to_string(highest_id_));
        }
        if (only_ == nullptr) {
            check_merge_chains();
        }
        scan<Merge>(&RowChecker::check_merge);
        scan<Implication>(&RowChecker::check_implication);
        if (only_ == nullptr) {
            check_implication_chains();
        }
        scan<Name>(&RowChecker::check_name);
        scan<Group>(&RowChecker::check_group);
        scan<Item>(&RowChecker::check_item);
        return indexable_;
    }

    void run_on_chains_through(std::span<const TagId> tags) {
        for (const auto& pair : VocabularyTables(store_, tenant_.id).merge_targets()) {
            target_of_.insert(pair);
        }
        check_merge_chains();
        implying_.assign(tags.begin(), tags.end());
        check_implication_chains();
    }

  private:
    template <typename Row>
    void scan(void (RowChecker::*check)(const Row&)) {
        const auto visit = [&](const Row& row) { (this->*check)(row); };
        only_ != nullptr ? only_->visit_if<Row>(store_, visit)
                         : store_.scan<Row>(pg::Where().is(tenant_.id), visit);
    }

    void require_possible(bool possible, std::string_view kind, std::string_view name) {
        if (!possible) {
            report_(concat(kind, " ", in_quotes(name), " has an impossible value"));
            indexable_ = false;
        }
    }

    bool is_live(TagId tag) {
        if (only_ == nullptr) {
            return std::ranges::binary_search(live_, tag);
        }
        const auto row = store_.find<TagHead>(pg::Where().is(tenant_.id, tag));
        return row && row->state != TagState::Deleted;
    }

    void require_live(TagId tag, std::string_view holder, std::string_view name) {
        if (!is_live(tag)) {
            report_(concat(holder, " ", in_quotes(name), " refers to tag ", tag, ", which does not exist"));
        }
    }

    void check_tag(const TagHead& tag) {
        ++tag_count_;
        highest_id_ = tag.id;
        const bool live = tag.state != TagState::Deleted;
        if (live) {
            live_.push_back(tag.id);
        }
        if (tag.merged_into) {
            target_of_.emplace(tag.id, *tag.merged_into);
        }
        require_possible(tag.id > 0 && is_within(tag.state, TagState::Deleted) &&
                             (!live || (try_slug_of(tag.slug) == tag.slug && try_slug_of(tag.name))),
                         "tag", tag.slug);
    }

    // Each walk marks the tags that it passes, and stops at a marked one. Its own mark means a cycle.
    void check_merge_chains() {
        std::unordered_map<TagId, TagId> walked_from;
        for (const auto& [start, target] : target_of_) {
            pg::check_for_interrupts();
            require_live(target, "merged tag", std::to_string(start));
            TagId at = start;
            while (target_of_.contains(at) && walked_from.emplace(at, start).second) {
                at = target_of_.at(at);
            }
            if (target_of_.contains(at) && walked_from.at(at) == start) {
                report_(concat("tag ", at, " is merged into itself"));
                merges_end_ = false;
            }
        }
    }

    void check_merge(const Merge& merge) {
        const std::string id = std::to_string(merge.id);
        const bool in_force = merge.state < MergeState::Finished;
        require_possible(merge.id > 0 && is_within(merge.state, MergeState::Undone) &&
                             IS_VALID_TIMESTAMP(merge.merged_at) &&
                             (!in_force || (merge.from != merge.into &&
                                            (only_ != nullptr || target_of_.contains(merge.from)))),
                         "merge", id);
        if (in_force) {
            require_live(merge.into, "merge", id);
        }
    }

    void check_implication(const Implication& row) {
        const std::string id = std::to_string(row.id);
        require_possible(row.id > 0 && row.tag > 0 && row.implied > 0, "implication", id);
        require_live(row.tag, "implication", id);
        require_live(row.implied, "implication", id);
        implying_.push_back(row.tag);
    }

    void check_implication_chains() {
        if (!indexable_ || !merges_end_) {
            return;
        }
        ImplicationTable table(store_, tenant_.id);
        VocabularyTables source(store_, tenant_.id);
        Vocabulary vocabulary(source);
        StoredImplications graph(table, vocabulary);
        for (TagId& tag : implying_) {
            tag = vocabulary.merges().root_for(tag);
        }
        if (only_ != nullptr) {
            std::ranges::copy(graph.descendants(implying_), std::back_inserter(implying_));
        }
        sort_unique(implying_);
        try {
            std::ranges::for_each(implying_, [&](TagId root) { graph.check_limits(root); });
        } catch (const Error& error) {
            if (error.state != sqlstate::kPastLimit) {
                throw;
            }
            report_("the implications have a cycle, or pass a limit");
        }
    }

    void check_name(const Name& name) {
        require_live(name.tag, "name", name.spelling);
        require_possible(try_slug_of(name.spelling).has_value(), "name", name.spelling);
    }

    void check_group(const Group& group) {
        require_possible(tenant_.has_rules && !group.prefix.identity.empty(), "group", group.spelling);
    }

    void check_item(const Item& item) {
        require_possible(item.number > 0 && item.number <= kMaxNumber &&
                             IS_VALID_TIMESTAMP(item.created_at) && !item.key.empty() &&
                             item.key.size() <= kMaxItemKeyBytes && item.scope.size() <= kMaxKeyBytes,
                         "item", item.key);
        if (!item.scope.empty() && !tenant_.uses_scopes) {
            report_(concat("item ", in_quotes(item.key),
                           " has a scope, but the tenant is marked as having none"));
        }
        bool possible = true;
        const auto check_values = [&] {
            for (const StoredValue& value : unpack_values(item.packed_values)) {
                possible = possible && is_possible(value, fields_);
            }
        };
        require_possible(is_sound(check_values) && possible, "a field of item", item.key);
        std::vector<Tagging> taggings;
        if (!is_sound([&] { taggings = item.taggings(); }) ||
            !std::ranges::all_of(taggings, is_possible_tagging)) {
            report_(concat("the stored tags of item ", in_quotes(item.key), " are corrupt"));
            indexable_ = false;
        }
        for (const Tagging& tagging : taggings) {
            require_live(tagging.tag, "item", item.key);
        }
    }

    pg::Store& store_;
    const Tenant& tenant_;
    const std::function<void(std::string)>& report_;
    const SomeRows* only_;
    std::vector<Field> fields_;
    std::vector<TagId> live_;
    std::vector<TagId> implying_;
    std::map<TagId, TagId> target_of_;
    int64_t tag_count_ = 0;
    int64_t highest_id_ = 0;
    bool indexable_ = true;
    bool merges_end_ = true;
};

}  // namespace

void check_some_rows(pg::Store& store, const Tenant& tenant, const SomeRows& rows,
                     const std::function<void(std::string)>& report) {
    RowChecker(store, tenant, report, &rows).run();
}

void check_chains_through(pg::Store& store, const Tenant& tenant, std::span<const TagId> tags,
                          const std::function<void(std::string)>& report) {
    const SomeRows none;
    RowChecker(store, tenant, report, &none).run_on_chains_through(tags);
}

bool check_rows(pg::Store& store, const Tenant& tenant, const std::function<void(std::string)>& report) {
    return RowChecker(store, tenant, report).run();
}

}  // namespace tagging

#include "service/write/tag_writes.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace tagging {
namespace {

constexpr size_t kMaxNamesInCall = 10000;

struct Resolved {
    const GivenTag* given;
    const TagHead* root;  // null if no tag has the name
};

// With no writer the tenant is missing, and so is every tag.
std::vector<Resolved> resolve(Writer* writer, const std::vector<GivenTag>& tags) {
    std::vector<Resolved> resolved;
    resolved.reserve(tags.size());
    for (const GivenTag& tag : tags) {
        resolved.push_back({&tag, writer != nullptr ? writer->vocabulary().find(tag.name) : nullptr});
    }
    return resolved;
}

// Tells whether two names mean one tag, whether or not it exists.
class DistinctTags {
  public:
    bool insert(const Resolved& tag) {
        return tag.root != nullptr ? roots_.insert(tag.root->id).second
                                   : unknown_.insert(tag.given->name.identity).second;
    }
    [[nodiscard]] bool contains(const TagHead& root) const { return roots_.contains(root.id); }
    [[nodiscard]] bool contains(const Resolved& tag) const {
        return tag.root != nullptr ? contains(*tag.root) : unknown_.contains(tag.given->name.identity);
    }

  private:
    std::unordered_set<TagId> roots_;
    std::unordered_set<std::string_view> unknown_;
};

DistinctTags drop_repeats(std::vector<Resolved>& tags) {
    DistinctTags distinct;
    std::erase_if(tags, [&](const Resolved& tag) { return !distinct.insert(tag); });
    return distinct;
}

// A model can give one tag under several of its names.
void prefer_most_confident(std::vector<Resolved>& tags) {
    std::unordered_map<TagId, Resolved*> first_of;
    for (Resolved& tag : tags) {
        if (tag.root != nullptr) {
            Resolved& first = *first_of.try_emplace(tag.root->id, &tag).first->second;
            first.given = tag.given->confidence > first.given->confidence ? tag.given : first.given;
        }
    }
}

void create_missing(Writer& writer, std::vector<Resolved>& tags, const TagWrite& write,
                    const DistinctTags& except) {
    std::vector<Resolved*> missing;
    for (Resolved& tag : tags) {
        if (!except.contains(tag)) {
            writer.policy().check_name(tag.given->name, tag.root);
            if (tag.root == nullptr) {
                missing.push_back(&tag);
            }
        }
    }
    const bool reviewed = !missing.empty() && writer.policy().reviews_new_tags(write.source, write.actor);
    std::ranges::stable_sort(
        missing, {}, [](const Resolved* tag) -> auto& { return tag->given->name.identity; });
    for (Resolved* tag : missing) {
        Tag draft;
        draft.created_by = write.actor;
        draft.state = reviewed ? TagState::Pending : TagState::Visible;
        tag->root = &writer.find_or_create_tag(tag->given->name, std::move(draft)).tag;
    }
}

TagOutcome outcome_for(const TagHead& root, Outcome outcome) {
    return {root.id, root.slug, root.name, outcome};
}

TagOutcome absent(const GivenTag& tag) {
    return {std::nullopt, tag.name.slug, std::string(tag.name.spelling), Outcome::Absent};
}

void note_scope(Writer& writer, std::optional<std::string_view> scope) {
    if (scope && !scope->empty()) {
        note_use_of_scopes(writer.store(), writer.tenant());
    }
}

std::vector<TagOutcome> take_off_others(ItemEdit& edit, const TagWrite& write, const Replacing& replacing,
                                        const DistinctTags& kept, const DistinctTags& seen) {
    edit.tracked().require_free(write.source);
    std::vector<TagOutcome> removed;
    std::unordered_set<TagId> reported;
    edit.revise([&](const Tagging& tagging, const TagHead& root) {
        if (tagging.source != write.source || tagging.standing == Standing::Rejected ||
            !shows_to(write.actor, root, tagging) || kept.contains(root) ||
            (replacing.seen && !seen.contains(root)) || !replacing.prefix.matches(root.slug, root.name)) {
            return true;
        }
        if (reported.insert(root.id).second) {
            removed.push_back(outcome_for(root, Outcome::Removed));
        }
        return false;
    });
    return removed;
}

std::vector<TagOutcome> put_tags(Writer& writer, const TagWrite& write, const Replacing* replacing) {
    note_scope(writer, write.placement.scope);
    DistinctTags seen;
    if (replacing != nullptr && replacing->seen) {
        std::vector<Resolved> seen_tags = resolve(&writer, *replacing->seen);
        seen = drop_repeats(seen_tags);
    }
    std::vector<Resolved> tags = resolve(&writer, write.tags);
    create_missing(writer, tags, write, seen);
    if (write.source == Source::Model) {
        prefer_most_confident(tags);
    }
    const DistinctTags distinct = drop_repeats(tags);
    writer.settings();  // now, and not while others wait for their turn to number an item

    std::vector<TagOutcome> outcomes;
    edit_item(writer, write.item, write.actor, IfMissing::Create, [&](ItemEdit& edit) {
        edit.place(write.placement);
        std::vector<TagOutcome> removed;
        if (replacing != nullptr) {
            removed = take_off_others(edit, write, *replacing, distinct, seen);
        }
        const Microseconds now = edit.is_new() ? edit.item().created_at : current_time();
        for (const Resolved& tag : tags) {
            pg::check_for_interrupts();
            if (tag.root == nullptr) {
                outcomes.push_back(absent(*tag.given));
            } else if (seen.contains(tag)) {
                outcomes.push_back(
                    outcome_for(*tag.root, edit.shows(*tag.root) ? Outcome::Present : Outcome::Absent));
            } else {
                const Outcome outcome = edit.add(
                    *tag.root, tagging_of(writer, write.source, write.actor, tag.given->confidence, now),
                    replacing != nullptr ? Repeat::AnyActor : Repeat::SameActor, tag.given->name.spelling);
                outcomes.push_back(outcome_for(*tag.root, outcome));
            }
        }
        std::ranges::move(removed, std::back_inserter(outcomes));
    });
    return outcomes;
}

std::vector<TagOutcome> put_tags(std::string_view tenant, const TagWrite& write, const Replacing* replacing) {
    std::vector<TagOutcome> outcomes;
    write_tenant(tenant, Right::Write, Hold::Write, IfMissing::Create,
                 [&](Writer& writer) { outcomes = put_tags(writer, write, replacing); });
    return outcomes;
}

// Runs `edit_tag` for each of the write's tags that exists, if the item does. All others are absent.
std::vector<TagOutcome> edit_tags_on_item(
    std::string_view tenant, const TagWrite& write,
    const std::function<Outcome(Writer&, ItemEdit&, const TagHead& root)>& edit_tag) {
    std::vector<TagOutcome> outcomes;
    const auto report = [&](Writer* writer, ItemEdit* edit) {
        std::vector<Resolved> tags = resolve(writer, write.tags);
        drop_repeats(tags);
        for (const auto [given, root] : tags) {
            const Outcome outcome =
                root != nullptr && edit != nullptr ? edit_tag(*writer, *edit, *root) : Outcome::Absent;
            outcomes.push_back(root != nullptr ? outcome_for(*root, outcome) : absent(*given));
        }
    };
    const bool tenant_exists =
        write_tenant(tenant, Right::Write, Hold::Write, IfMissing::Skip, [&](Writer& writer) {
            // Names are looked up once the item is locked, to find a tag that the writer before us created.
            edit_item(writer, write.item, write.actor, IfMissing::Skip,
                      [&](ItemEdit& edit) { report(&writer, &edit); });
            if (outcomes.empty()) {
                report(&writer, nullptr);
            }
        });
    if (!tenant_exists) {
        report(nullptr, nullptr);
    }
    return outcomes;
}

}  // namespace

void check_confidence_for(Source source, std::optional<double> confidence) {
    if (source == Source::Model && !confidence) {
        throw Error(sqlstate::kBadArgument, "a tag from source \"ml_model\" needs a confidence");
    }
    if (confidence) {
        check_confidence(*confidence);
    }
}

std::vector<GivenTag> given_tags(const pg::Texts& names, Source source,
                                 const std::optional<std::vector<std::optional<double>>>& confidences) {
    check_count(names.size(), kMaxNamesInCall, "tags in one call");
    if (confidences && confidences->size() != names.size()) {
        throw Error(sqlstate::kBadArgument, "confidences must run parallel to tags",
                    concat("There are ", names.size(), " tags and ", confidences->size(), " confidences."));
    }
    std::vector<GivenTag> tags;
    tags.reserve(names.size());
    for (size_t i = 0; i < names.size(); ++i) {
        if (names[i] && !is_blank(*names[i])) {
            tags.push_back({TypedName(*names[i]), confidences ? (*confidences)[i] : std::nullopt});
            check_confidence_for(source, tags.back().confidence);
        }
    }
    return tags;
}

Tagging tagging_of(Writer& writer, Source source, Actor actor, std::optional<double> confidence,
                   Microseconds time) {
    if (confidence) {
        confidence = as_written(*confidence);
    }
    const bool doubtful =
        source == Source::Model && confidence < as_written(writer.settings().auto_apply_confidence.value());
    return {0,
            source,
            doubtful ? Standing::Suggested : Standing::Active,
            time,
            std::optional<std::string>(actor),
            confidence};
}

std::vector<TagOutcome> add_tags(std::string_view tenant, const TagWrite& write) {
    return put_tags(tenant, write, nullptr);
}

std::vector<TagOutcome> set_tags(std::string_view tenant, const TagWrite& write, const Replacing& replacing) {
    return put_tags(tenant, write, &replacing);
}

std::vector<TagOutcome> remove_tags(std::string_view tenant, const TagWrite& write, bool only_own) {
    return edit_tags_on_item(tenant, write, [&](Writer& /*writer*/, ItemEdit& edit, const TagHead& root) {
        return edit.remove(root, only_own);
    });
}

void move_item(std::string_view tenant, std::string_view item, std::string_view scope, Actor actor) {
    write_tenant(tenant, Right::Write, Hold::Write, IfMissing::Create, [&](Writer& writer) {
        note_scope(writer, scope);
        edit_item(writer, item, actor, IfMissing::Create, [&](ItemEdit& edit) { edit.move_to(scope); });
    });
}

void restrict_item(std::string_view tenant, std::string_view item, bool restricted, Actor actor) {
    write_tenant(tenant, Right::Write, Hold::Write, IfMissing::Create, [&](Writer& writer) {
        edit_item(writer, item, actor, IfMissing::Create,
                  [&](ItemEdit& edit) { edit.set_restricted(restricted); });
    });
}

void delete_item(std::string_view tenant, std::string_view item, Actor actor) {
    write_tenant(tenant, Right::Write, Hold::Write, IfMissing::Skip, [&](Writer& writer) {
        edit_item(writer, item, actor, IfMissing::Skip, [](ItemEdit& edit) { edit.erase(); });
    });
}

std::vector<TagOutcome> confirm_suggestions(std::string_view tenant, const TagWrite& write) {
    return edit_tags_on_item(tenant, write, [&](Writer& writer, ItemEdit& edit, const TagHead& root) {
        const auto by_model = std::ranges::find_if(edit.taggings(), [&](const Tagging& given) {
            return given.by_model() && given.standing != Standing::Rejected &&
                   shows_to(write.actor, root, given) && writer.vocabulary().root_of(given.tag).id == root.id;
        });
        if (by_model == edit.taggings().end()) {
            return edit.shows(root) ? Outcome::Present : Outcome::Absent;
        }
        const Source source = edit.tracked().has_column_for(Source::User) ? Source::Admin : Source::User;
        // If the model's spelling is split off, its confirmation goes along.
        Tagging confirmation = tagging_of(writer, source, write.actor, {}, current_time());
        confirmation.spelling = by_model->spelling;
        return edit.add(root, std::move(confirmation), Repeat::SameActor);
    });
}

std::vector<TagOutcome> reject_suggestions(std::string_view tenant, const TagWrite& write) {
    return edit_tags_on_item(tenant, write, [&](Writer& /*writer*/, ItemEdit& edit, const TagHead& root) {
        Outcome outcome = Outcome::Absent;
        edit.revise([&](Tagging& tagging, const TagHead& its_root) {
            if (its_root.id == root.id && tagging.standing == Standing::Suggested &&
                shows_to(write.actor, root, tagging)) {
                tagging.standing = Standing::Rejected;
                outcome = Outcome::Removed;
            }
            return true;
        });
        return edit.shows(root) ? Outcome::Present : outcome;
    });
}

}  // namespace tagging

#include "service/write/tag_writes.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "service/write/sweeps.h"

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

// Lets a call go on past a refusal, so that its error has every name that breaks the same rule, as typed.
class RefusedNames {
  public:
    explicit RefusedNames(const std::vector<Resolved>& tags) : tags_(tags) {}

    bool attempt(const GivenTag& tag, auto body) {
        try {
            body();
            return true;
        } catch (Error& error) {
            if (!is_fault_of_input(error) || (error.rule.empty() && !first_)) {
                throw;
            }
            note(tag, std::move(error));
            return false;
        }
    }

    void throw_if_any() const {
        if (first_) {
            throw Error(*first_);
        }
    }

  private:
    // An error's last name is that of the tag that was tried, and the one before is its rival's.
    void note(const GivenTag& tag, Error error) {
        if (!error.names.empty()) {
            error.names.back() = tag.name.spelling;
        }
        if (error.names.size() > 1) {
            const auto rival = std::ranges::find_if(tags_, [&](const Resolved& other) {
                return other.root != nullptr && other.root->name == error.names.front();
            });
            error.names.front() =
                rival != tags_.end() ? rival->given->name.spelling : std::string_view(error.names.front());
        }
        if (!first_) {
            first_ = refusal_by(error.rule, {}, error);
        }
        for (std::string& name : error.names) {
            if (error.rule == first_->rule && listed_.insert(spelling_key_of(name)).second) {
                first_->names.push_back(std::move(name));
            }
        }
    }

    const std::vector<Resolved>& tags_;
    std::optional<Error> first_;
    std::unordered_set<std::string> listed_;
};

// A name that is refused is left with no root.
void create_missing(Writer& writer, std::vector<Resolved>& tags, const TagWrite& write,
                    const DistinctTags& except, RefusedNames& refused) {
    std::vector<Resolved*> missing;
    for (Resolved& tag : tags) {
        const auto check = [&] {
            writer.policy().check_name(tag.given->name, tag.root);
            if (tag.root == nullptr) {
                missing.push_back(&tag);
            }
        };
        if (!except.contains(tag) && !refused.attempt(*tag.given, check)) {
            tag.root = nullptr;
        }
    }
    const bool reviewed = !missing.empty() && writer.policy().reviews_new_tags(write.source, write.actor);
    std::ranges::stable_sort(
        missing, {}, [](const Resolved* tag) -> auto& { return tag->given->name.identity; });
    for (Resolved* tag : missing) {
        Tag draft;
        draft.created_by = write.actor;
        draft.state = reviewed ? TagState::Pending : TagState::Visible;
        refused.attempt(*tag->given, [&] {
            tag->root = &writer.find_or_create_tag(tag->given->name, std::move(draft)).tag;
        });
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

void report_displaced(const ItemEdit& edit, std::vector<TagOutcome>& outcomes) {
    for (const TagHead* root : edit.displaced()) {
        // A model may have suggested it in the same call.
        if (std::ranges::count(outcomes, root->id, &TagOutcome::id) == 0) {
            outcomes.push_back(outcome_for(*root, Outcome::Removed));
        }
    }
}

using Ranks = std::unordered_map<TagId, size_t>;

// Only the difference from a form counts: its new tags stay last, and the others move only if it moved them.
Ranks ranks_of(const std::vector<Resolved>& tags, const std::vector<Resolved>* seen_tags,
               const DistinctTags& seen) {
    Ranks ranks;
    for (const Resolved& tag : tags) {
        if (tag.root != nullptr && (seen_tags == nullptr || seen.contains(tag))) {
            ranks.emplace(tag.root->id, ranks.size());
        }
    }
    if (seen_tags == nullptr) {
        return ranks;
    }
    std::vector<size_t> as_seen;
    for (const Resolved& tag : *seen_tags) {
        if (tag.root != nullptr && ranks.contains(tag.root->id)) {
            as_seen.push_back(ranks[tag.root->id]);
        }
    }
    return std::ranges::is_sorted(as_seen) ? Ranks() : ranks;
}

// A tag is shown where its first tagging is, so those of other people's sources move too.
void put_in_order(ItemEdit& edit, const TagWrite& write, const Ranks& ranks) {
    edit.put_in_order([&](const Tagging& tagging, const TagHead& root) {
        const auto rank = ranks.find(root.id);
        const bool moves = rank != ranks.end() && tagging.by_model() == (write.source == Source::Model) &&
                           shows_to(write.actor, root, tagging);
        return moves ? std::optional(rank->second) : std::nullopt;
    });
}

std::vector<TagOutcome> put_tags(Writer& writer, const TagWrite& write, const Replacing* replacing) {
    note_scope(writer, write.placement.scope);
    const bool has_seen = replacing != nullptr && replacing->seen;
    std::vector<Resolved> seen_tags = has_seen ? resolve(&writer, *replacing->seen) : std::vector<Resolved>();
    const DistinctTags seen = drop_repeats(seen_tags);
    std::vector<Resolved> tags = resolve(&writer, write.tags);
    RefusedNames refused(tags);
    create_missing(writer, tags, write, seen, refused);
    if (write.source == Source::Model) {
        prefer_most_confident(tags);
    }
    const DistinctTags distinct = drop_repeats(tags);
    writer.policy().load();

    std::vector<TagOutcome> outcomes;
    edit_item(writer, write.item, write.actor, IfMissing::Create, [&](ItemEdit& edit) {
        edit.place(write.placement);
        std::vector<TagOutcome> removed;
        if (replacing != nullptr) {
            removed = take_off_others(edit, write, *replacing, distinct, seen);
        }
        const Microseconds now = edit.is_new() ? edit.item().created_at : current_time();
        const auto put = [&](const Resolved& tag) {
            Tagging tagging = tagging_of(writer, write.source, write.actor, tag.given->confidence, now);
            if (!seen.contains(tag)) {
                return edit.add(*tag.root, std::move(tagging),
                                replacing != nullptr ? Repeat::AnyActor : Repeat::SameActor,
                                tag.given->name.spelling);
            }
            if (tagging.active()) {
                edit.note_given(*tag.root);
            }
            return edit.shows(*tag.root) ? Outcome::Present : Outcome::Absent;
        };
        for (const Resolved& tag : tags) {
            pg::check_for_interrupts();
            refused.attempt(*tag.given, [&] {
                outcomes.push_back(tag.root != nullptr ? outcome_for(*tag.root, put(tag))
                                                       : absent(*tag.given));
            });
        }
        refused.throw_if_any();
        std::ranges::move(removed, std::back_inserter(outcomes));
        report_displaced(edit, outcomes);
        if (replacing != nullptr && !edit.is_new()) {
            put_in_order(edit, write, ranks_of(tags, has_seen ? &seen_tags : nullptr, seen));
        }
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
            edit_item(writer, write.item, write.actor, IfMissing::Skip, [&](ItemEdit& edit) {
                report(&writer, &edit);
                report_displaced(edit, outcomes);
            });
            if (outcomes.empty()) {
                report(&writer, nullptr);
            }
        });
    if (!tenant_exists) {
        report(nullptr, nullptr);
    }
    return outcomes;
}

void check_apart(const std::vector<Resolved>& added, const DistinctTags& removed) {
    for (const Resolved& tag : added) {
        if (removed.contains(tag)) {
            throw Error(sqlstate::kBadArgument,
                        concat("tag ", in_quotes(tag.given->name.spelling), " is both added and removed"));
        }
    }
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

int64_t retag(std::string_view tenant, const Selection& selection, const Viewpoint& viewpoint,
              const TagWrite& adding, const std::vector<GivenTag>& removing) {
    require_right(Right::Read, tenant);
    const auto matches = [&](Reader& reader) {
        Visibility visibility(reader, viewpoint);
        return set_of(
            reader.index.numbers_in(visibility.permitted(Matcher(visibility, selection).matches())));
    };
    // Without the permit, which is asked about each item only once.
    const bool may_match = sweep_has_work(tenant, Right::Write, [&](Reader& reader) {
        Visibility visibility(reader, viewpoint);
        return reader.index.count(Matcher(visibility, selection).matches()) > 0;
    });
    int64_t changed = 0;
    const auto change_matches = [&](Writer& writer) {
        std::vector<Resolved> removed = resolve(&writer, removing);
        std::vector<Resolved> added = resolve(&writer, adding.tags);
        check_apart(added, drop_repeats(removed));
        std::erase_if(removed, [](const Resolved& tag) { return tag.root == nullptr; });
        const std::vector<ItemNumber> items =
            may_match ? find_items(writer, matches) : std::vector<ItemNumber>();
        if (items.empty()) {
            return;
        }
        RefusedNames refused(added);
        create_missing(writer, added, adding, {}, refused);
        refused.throw_if_any();
        drop_repeats(added);
        const Tagging tagging = tagging_of(writer, adding.source, adding.actor, {}, current_time());
        sweep_items(writer, items, adding.actor, [&](ItemEdit& edit) {
            for (const Resolved& tag : removed) {
                edit.remove(*tag.root, false);
            }
            for (const Resolved& tag : added) {
                refused.attempt(*tag.given, [&] {
                    edit.add(*tag.root, tagging, Repeat::AnyActor, tag.given->name.spelling);
                });
            }
            refused.throw_if_any();
            changed += edit.has_changes() ? 1 : 0;
        });
    };
    if (!write_tenant(tenant, Right::Write, may_match ? Hold::Sweep : Hold::Write, IfMissing::Skip,
                      change_matches)) {
        check_for_missing_tenant(tenant, selection, viewpoint);
    }
    return changed;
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

/* `Pre-Merge Inspection`: enough maintainers approve this very head, and none wants changes. */
#include "bot/policy/pull/evaluation.h"

/* Each person's last review that was more than a comment. */
static List *standing_reviews(Pool *pool, const List *reviews)
{
    List *standing = pool_list(pool);
    LIST_EACH (const Review, review, reviews) {
        if (review->state == REVIEW_COMMENTED)
            continue;
        LIST_EACH (Review, earlier, standing) {
            if (earlier->author.id == review->author.id) {
                g_ptr_array_remove(standing, earlier);
                break;
            }
        }
        list_add(standing, review);
    }
    return standing;
}

/* A force push can rewrite a review's commit to the new head, so the time must agree too. */
static Answer approves_this_head(Evaluation *eval, const Review *review)
{
    if (review->state != REVIEW_APPROVED || !sha_equal(&review->commit, &eval->pull->head) ||
        review->at_s <= head_last_event_s(eval, EVENT_FORCE_PUSHED) ||
        head_ending_after(eval, review->at_s) != ENDING_NONE)
        return ANSWER_NO;
    if (!eval->knows_events)
        return ANSWER_UNKNOWN;
    eval->needs_confirming |= review->at_s + 1 >= eval->seen->read_at_s;
    if (review->at_s < head_since_s(eval) && !head_consult_push_log(eval))
        return ANSWER_UNKNOWN;
    return review->at_s >= head_since_s(eval) ? ANSWER_YES : ANSWER_NO;
}

void approval_assess(Evaluation *eval)
{
    const Fact *reviews = evaluation_ask(eval, (Question){ ASK_REVIEWS });
    if (!reviews)
        return;

    Approval approval = { true, false, pool_list(eval->pool), pool_list(eval->pool) };
    int possible_approvals = 0;
    List *standing = standing_reviews(eval->pool, reviews->list);
    LIST_EACH (const Review, review, standing) {
        bool objects = review->state == REVIEW_CHANGES_REQUESTED;
        Answer counts = objects ? ANSWER_YES : approves_this_head(eval, review);
        if (counts == ANSWER_YES)
            counts = evaluation_is_maintainer(eval, review->author);
        if (counts == ANSWER_YES)
            list_add(objects ? approval.objectors : approval.approvers, review->author.login);
        approval.objects_to_head |=
            objects && counts == ANSWER_YES && sha_equal(&review->commit, &eval->pull->head);
        approval.known &= counts != ANSWER_UNKNOWN;
        possible_approvals += !objects && counts != ANSWER_NO;
    }
    /* A failed lookup leaves the last status standing, so it must not hide a certain refusal. */
    bool refused = approval.objectors->len || possible_approvals < eval->repo->merge.approvals;
    approval.granted = approval.known && !refused;
    approval.known |= refused;
    eval->out->approval = approval;
}

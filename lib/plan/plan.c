#include "plan/plan.h"

bool plan_is_work_node(const struct config *config) {
    (void)config;
    return false;
}

bool plan_admit(struct inquiry *inquiry, char **instructions, char **request, struct error *error) {
    (void)instructions, (void)request, (void)error;
    inquiry_settle(inquiry, "refused", "There is no signed plan.");
    return true;
}

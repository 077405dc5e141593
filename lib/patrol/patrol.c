#include "patrol/patrol.h"

bool patrol_walk(struct inquiry *inquiry, bool *walked, struct error *error) {
    (void)inquiry, (void)error;
    *walked = false;
    return true;
}

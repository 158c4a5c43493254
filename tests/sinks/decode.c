/* Prints each frame on standard input as a row of numbers, and the two commands on standard error. */
#include <stdio.h>

#ifdef RELEASED_HEADER
#include RELEASED_HEADER
#else
#include "edgepose.h"
#endif

int main(void) {
    edgepose_decoder decoder = {0};
    edgepose_frame f;
    for (int byte; (byte = getchar()) != EOF;) {
        int type = edgepose_feed(&decoder, (uint8_t)byte, &f);
        if (type == EDGEPOSE_NONE) continue;
        printf("%d %d %lu", type, f.sequence, (unsigned long)f.time_ms);
        if (type == EDGEPOSE_POSE)
            printf(" %d %d %d %d %d %d %d %d %d", f.state, f.track, f.confidence, f.yaw_centideg, f.pitch_centideg,
                   f.roll_centideg, f.x_mm, f.y_mm, f.z_mm);
        for (int i = 0; type == EDGEPOSE_EXPRESSION && i < 6; i++) printf(" %d", f.expression[i]);
        if (type == EDGEPOSE_EVENT) printf(" %d %d %d", f.event, f.track, f.duration_ds);
#ifndef RELEASED_HEADER
        if (type == EDGEPOSE_EVENT) printf(" %d", f.strength);
        if (type == EDGEPOSE_GAZE)
            printf(" %d %d %d %d %d %d %d %d %d %d", f.looking, f.speaking, f.known, f.gaze[0], f.gaze[1], f.gaze[2],
                   f.gaze_xy[0], f.gaze_xy[1], f.eyes[0], f.eyes[1]);
        if (type == EDGEPOSE_CUE) printf(" %d %d %lu", f.event, f.track, (unsigned long)f.duration_ms);
        if (type == EDGEPOSE_EVENT || type == EDGEPOSE_CUE) printf(" %d %lu", f.id, (unsigned long)f.unix_time);
#endif
        puts("");
    }
    fwrite(EDGEPOSE_RECENTRE_COMMAND, 1, EDGEPOSE_COMMAND_BYTES, stderr);
    fwrite(EDGEPOSE_RESET_COMMAND, 1, EDGEPOSE_COMMAND_BYTES, stderr);
    return 0;
}

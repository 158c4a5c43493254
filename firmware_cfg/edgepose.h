/* Decoder for edgepose's binary serial frames. One header, C99 or C++, no allocation. MIT licence.
 *
 *     edgepose_decoder decoder = {0};
 *     edgepose_frame frame;
 *     if (edgepose_feed(&decoder, byte, &frame) == EDGEPOSE_POSE && frame.state == EDGEPOSE_TRACKING)
 *         use(frame.yaw_centideg);
 *
 * docs/serial.md describes the format.
 */
#ifndef EDGEPOSE_H
#define EDGEPOSE_H

#include <stdint.h>

enum { EDGEPOSE_NONE, EDGEPOSE_POSE, EDGEPOSE_EXPRESSION, EDGEPOSE_EVENT, EDGEPOSE_GAZE, EDGEPOSE_CUE };
enum { EDGEPOSE_TRACKING, EDGEPOSE_SEARCHING, EDGEPOSE_DARK, EDGEPOSE_NO_CAMERA };
enum {
    EDGEPOSE_RECENTRED, EDGEPOSE_RESET, EDGEPOSE_ARRIVED, EDGEPOSE_LOOKING, EDGEPOSE_LOOKED_AWAY, EDGEPOSE_LEFT,
    EDGEPOSE_NOD, EDGEPOSE_SHAKE,
    /* These come as EDGEPOSE_CUE. */
    EDGEPOSE_BLINK, EDGEPOSE_EYES_SHUT, EDGEPOSE_EYES_OPENED, EDGEPOSE_SPEAKING, EDGEPOSE_STOPPED_SPEAKING,
    EDGEPOSE_CALIBRATED, EDGEPOSE_CALIBRATION_FAILED, EDGEPOSE_CALIBRATION_RESET, EDGEPOSE_CAME_NEAR, EDGEPOSE_WENT_AWAY
};
enum { EDGEPOSE_KNOWN_GAZE = 1, EDGEPOSE_KNOWN_GAZE_XY = 2, EDGEPOSE_KNOWN_EYES = 4 };

/* Commands: write all EDGEPOSE_COMMAND_BYTES of one, zeros included. */
#define EDGEPOSE_COMMAND_BYTES 7
#define EDGEPOSE_RECENTRE_COMMAND "\x00\x02\x10\x03\x7c\x1e\x00"
#define EDGEPOSE_RESET_COMMAND "\x00\x05\x10\x01\x5d\x0e\x00"

typedef struct {
    /* Every type. */
    uint8_t sequence; /* counts camera frames, so a gap is a dropped pose */
    uint32_t time_ms; /* capture time; it wraps */
    /* EDGEPOSE_POSE. Unless the state is EDGEPOSE_TRACKING, the angles and the position mean nothing. */
    uint8_t state;
    uint16_t track;     /* also in EDGEPOSE_EVENT and EDGEPOSE_CUE */
    uint8_t confidence; /* 250 is 1 */
    int16_t yaw_centideg, pitch_centideg, roll_centideg;
    int16_t x_mm, y_mm, z_mm;
    /* EDGEPOSE_EXPRESSION: jaw_open, lip_stretch, lip_corner, upper_lip, brow_raise, eyes_closed. 50 is 1. */
    int8_t expression[6];
    /* EDGEPOSE_EVENT. */
    uint8_t event;        /* also in EDGEPOSE_CUE */
    uint16_t duration_ds; /* tenths of a second */
    uint8_t strength;     /* of a nod or a shake, else 0; 250 is 1 */
    uint16_t id;          /* also in EDGEPOSE_CUE: a repeated event has the same id and time_ms */
    uint32_t unix_time;   /* also in EDGEPOSE_CUE */
    /* EDGEPOSE_GAZE. Each of the three arrays means something only if its bit is set in `known`. */
    uint8_t looking, speaking, known;
    int16_t gaze[3];    /* a unit vector; 10000 is 1 */
    int16_t gaze_xy[2]; /* 1000 is the screen's width or height */
    int8_t eyes[2];     /* the person's left and right; 50 is shut */
    /* EDGEPOSE_CUE. */
    uint32_t duration_ms;
} edgepose_frame;

typedef struct {
    uint8_t bytes[48];
    uint8_t length; /* past the buffer's size once a frame is too long */
} edgepose_decoder;

static inline uint16_t edgepose_u16(const uint8_t *bytes) { return (uint16_t)(bytes[0] | (uint16_t)bytes[1] << 8); }

static inline uint32_t edgepose_u32(const uint8_t *bytes) {
    return edgepose_u16(bytes) | (uint32_t)edgepose_u16(bytes + 2) << 16;
}

/* CRC-16/CCITT-FALSE. */
static inline uint16_t edgepose_crc(const uint8_t *bytes, uint8_t length) {
    uint16_t crc = 0xFFFF;
    while (length--) {
        crc ^= (uint16_t)((uint16_t)*bytes++ << 8);
        for (uint8_t bit = 0; bit < 8; bit++) crc = (uint16_t)(crc & 0x8000 ? crc << 1 ^ 0x1021 : crc << 1);
    }
    return crc;
}

/* Undo COBS in place. Returns the new length, or 0 if the bytes are not valid. */
static inline uint8_t edgepose_unstuff(uint8_t *bytes, uint8_t length) {
    uint8_t in = 0, out = 0;
    while (in < length) {
        uint8_t run = (uint8_t)(bytes[in++] - 1);
        if (run > length - in) return 0;
        while (run--) bytes[out++] = bytes[in++];
        if (in < length) bytes[out++] = 0;
    }
    return out;
}

/* The command that says how the camera is turned: to its left, down and clockwise. Write all the bytes of `out`. */
#define EDGEPOSE_MOUNT_BYTES 12
static inline void edgepose_mount_command(int16_t yaw_centideg, int16_t pitch_centideg, int16_t roll_centideg,
                                          uint8_t out[EDGEPOSE_MOUNT_BYTES]) {
    uint16_t words[4] = {(uint16_t)yaw_centideg, (uint16_t)pitch_centideg, (uint16_t)roll_centideg, 0};
    uint8_t zero = 11;
    out[2] = 18;
    for (uint8_t i = 0; i < 4; i++) {
        if (i == 3) words[i] = edgepose_crc(out + 2, 7);
        out[3 + 2 * i] = (uint8_t)words[i];
        out[4 + 2 * i] = (uint8_t)(words[i] >> 8);
    }
    out[0] = out[1] = out[11] = 0;
    for (uint8_t i = 10; i > 0; i--) { /* COBS: each zero becomes the distance to the next */
        if (out[i]) continue;
        out[i] = (uint8_t)(zero - i);
        zero = i;
    }
}

/* Give each received byte. At the end of a valid frame, fills that type's fields of `frame` and returns the type. */
static inline uint8_t edgepose_feed(edgepose_decoder *decoder, uint8_t byte, edgepose_frame *frame) {
    const uint8_t *b = decoder->bytes;
    uint8_t length = decoder->length;
    if (byte) {
        if (length < sizeof decoder->bytes) decoder->bytes[length] = byte;
        if (length <= sizeof decoder->bytes) decoder->length++;
        return EDGEPOSE_NONE;
    }
    decoder->length = 0;
    if (length > sizeof decoder->bytes) return EDGEPOSE_NONE;
    length = edgepose_unstuff(decoder->bytes, length);
    if (length < 3) return EDGEPOSE_NONE;
    length = (uint8_t)(length - 2);
    if (edgepose_crc(b, length) != edgepose_u16(b + length)) return EDGEPOSE_NONE;

    /* A longer frame is a later release's, with fields added at the end. */
    if (b[0] == EDGEPOSE_POSE && length >= 22) {
        frame->state = b[6];
        frame->track = edgepose_u16(b + 7);
        frame->confidence = b[9];
        frame->yaw_centideg = (int16_t)edgepose_u16(b + 10);
        frame->pitch_centideg = (int16_t)edgepose_u16(b + 12);
        frame->roll_centideg = (int16_t)edgepose_u16(b + 14);
        frame->x_mm = (int16_t)edgepose_u16(b + 16);
        frame->y_mm = (int16_t)edgepose_u16(b + 18);
        frame->z_mm = (int16_t)edgepose_u16(b + 20);
    } else if (b[0] == EDGEPOSE_EXPRESSION && length >= 12) {
        for (uint8_t i = 0; i < 6; i++) frame->expression[i] = (int8_t)b[6 + i];
    } else if (b[0] == EDGEPOSE_EVENT && length >= 11) {
        frame->event = b[6];
        frame->track = edgepose_u16(b + 7);
        frame->duration_ds = edgepose_u16(b + 9);
        frame->strength = length >= 12 ? b[11] : 0;
        frame->id = length >= 18 ? edgepose_u16(b + 12) : 0;
        frame->unix_time = length >= 18 ? edgepose_u32(b + 14) : 0;
    } else if (b[0] == EDGEPOSE_GAZE && length >= 21) {
        frame->looking = b[6];
        frame->speaking = b[7];
        frame->known = b[8];
        for (uint8_t i = 0; i < 3; i++) frame->gaze[i] = (int16_t)edgepose_u16(b + 9 + 2 * i);
        for (uint8_t i = 0; i < 2; i++) frame->gaze_xy[i] = (int16_t)edgepose_u16(b + 15 + 2 * i);
        for (uint8_t i = 0; i < 2; i++) frame->eyes[i] = (int8_t)b[19 + i];
    } else if (b[0] == EDGEPOSE_CUE && length >= 19) {
        frame->event = b[6];
        frame->track = edgepose_u16(b + 7);
        frame->duration_ms = edgepose_u32(b + 9);
        frame->id = edgepose_u16(b + 13);
        frame->unix_time = edgepose_u32(b + 15);
    } else {
        return EDGEPOSE_NONE;
    }
    frame->sequence = b[1];
    frame->time_ms = edgepose_u32(b + 2);
    return b[0];
}

#endif

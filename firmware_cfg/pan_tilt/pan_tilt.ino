// Two servos copy a head's yaw and pitch, and stop where they are when poses stop.
//
// edgepose.h must be in this folder. Connect the board by USB, or to the Pi's pins through a level shifter:
// they take 3.3 V only. A button from pin 2 to ground recentres.

#include <Servo.h>

#include "edgepose.h"

const uint8_t PAN_PIN = 9, TILT_PIN = 10, BUTTON_PIN = 2;
const float PAN_LIMIT_DEG = 70, TILT_LIMIT_DEG = 40;
const float MAX_SPEED_DEG_S = 120;  // a newly found face must not jerk the rig
const uint32_t STALE_MS = 150, STEP_MS = 20;

Servo pan, tilt;
edgepose_decoder decoder;
edgepose_frame frame;
float panDeg, tiltDeg, wantedPanDeg, wantedTiltDeg;
bool following, wasPressed;
uint32_t lastPoseMs, lastStepMs;

float stepTowards(float nowDeg, float wantedDeg, float limitDeg) {
  const float maxStepDeg = MAX_SPEED_DEG_S * STEP_MS / 1000;
  float gapDeg = constrain(wantedDeg, -limitDeg, limitDeg) - nowDeg;
  return nowDeg + constrain(gapDeg, -maxStepDeg, maxStepDeg);
}

void setup() {
  Serial.begin(115200);
  pinMode(BUTTON_PIN, INPUT_PULLUP);
  pan.attach(PAN_PIN);
  tilt.attach(TILT_PIN);
}

void loop() {
  while (Serial.available()) {
    if (edgepose_feed(&decoder, Serial.read(), &frame) != EDGEPOSE_POSE) continue;
    following = frame.state == EDGEPOSE_TRACKING;
    wantedPanDeg = frame.yaw_centideg / 100.0;
    wantedTiltDeg = frame.pitch_centideg / 100.0;
    lastPoseMs = millis();
  }
  if (millis() - lastPoseMs > STALE_MS) following = false;
  if (millis() - lastStepMs < STEP_MS) return;
  lastStepMs = millis();

  if (following) {
    panDeg = stepTowards(panDeg, wantedPanDeg, PAN_LIMIT_DEG);
    tiltDeg = stepTowards(tiltDeg, wantedTiltDeg, TILT_LIMIT_DEG);
    pan.write(90 + panDeg + 0.5);
    tilt.write(90 + tiltDeg + 0.5);
  }
  bool pressed = digitalRead(BUTTON_PIN) == LOW;
  if (pressed && !wasPressed) Serial.write((const uint8_t *)EDGEPOSE_RECENTRE_COMMAND, EDGEPOSE_COMMAND_BYTES);
  wasPressed = pressed;
}

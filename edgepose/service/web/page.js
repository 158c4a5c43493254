"use strict";

const PLOT_S = 10, PLOT_DEG = 60;
const COLOURS = { yaw_deg: "#6fd58a", pitch_deg: "#ff8a80", roll_deg: "#7db8ff" };
const byId = (id) => document.getElementById(id);
let token = "", poses = [];

async function ask(path, method = "GET") {
  const response = await fetch(path, { method, headers: { "X-Edgepose-Token": token }, signal: AbortSignal.timeout(3000) });
  byId("login").hidden = response.status !== 401;
  if (!response.ok) throw new Error(response.status === 401 ? "needs the token" : "error");
  return response.status === 204 ? null : response;
}

function plot(name) {
  const canvas = byId(`${name}-plot`), pen = canvas.getContext("2d");
  const width = (canvas.width = canvas.clientWidth), height = (canvas.height = canvas.clientHeight);
  pen.fillStyle = "#4a525c";
  pen.fillRect(0, height / 2, width, 1);
  pen.strokeStyle = COLOURS[name];
  pen.lineWidth = 2;
  let drawing = false;
  for (const pose of poses) {
    const x = width * (1 - (poses.at(-1).t - pose.t) / PLOT_S), y = (height / 2) * (1 - pose[name] / PLOT_DEG);
    if (pose[name] !== null) drawing ? pen.lineTo(x, y) : pen.moveTo(x, y);
    drawing = pose[name] !== null;
  }
  pen.stroke();
}

function show(state, pose) {
  byId("state").textContent = state.replace("_", " ");
  byId("state").className = state;
  byId("recentre").disabled = state !== "tracking";
  for (const name in COLOURS) {
    byId(name).textContent = pose?.[name] == null ? "–" : `${pose[name].toFixed(1)}°`;
    plot(name);
  }
  const facts = [];
  if (pose && state !== "no_camera" && pose.t > poses[0].t) {
    const since = poses.find((earlier) => pose.t - earlier.t < 2 && earlier.t < pose.t) ?? poses[0];
    facts.push(`${((pose.frame - since.frame) / (pose.t - since.t)).toFixed(0)} frames/s`, `${pose.compute_ms.toFixed(2)} ms a frame`);
  }
  if (state === "tracking") facts.push(pose.name ?? `track ${pose.track}`, `confidence ${pose.confidence.toFixed(2)}`);
  facts.push(...["looking", "speaking"].filter((name) => pose?.[name]));
  if (pose?.others.length) facts.push(`${pose.others.length} more`);
  byId("facts").textContent = facts.join(" · ");
  byId("frame").textContent = pose ? `Frame: ${pose.frame_id.split("_")[0]}.` : "";
}

async function updatePose() {
  const pose = await (await ask("pose"))?.json();
  if (!pose) return;
  poses = [...poses.filter((old) => old.run === pose.run && old.t < pose.t && pose.t - old.t < PLOT_S), pose];
  show(pose.state, pose);
}

async function updatePicture() {
  const jpeg = await (await ask("picture"))?.blob(), picture = byId("picture");
  URL.revokeObjectURL(picture.src);
  picture.hidden = !jpeg;
  if (jpeg) picture.src = URL.createObjectURL(jpeg);
}

async function repeat(update, pauseMs) {
  for (;;) {
    let failed = false;
    try {
      if (!document.hidden) await update();
    } catch (error) {
      failed = byId("picture").hidden = true;
      show(error.name === "Error" ? error.message : "disconnected");
    }
    await new Promise((resume) => setTimeout(resume, failed ? 500 : pauseMs));
  }
}

byId("login").onsubmit = (event) => {
  event.preventDefault();
  token = byId("token").value.trim();
};
for (const name of ["recentre", "reset"]) byId(name).onclick = () => ask(name, "POST").catch(() => {});
repeat(updatePose, 50);
repeat(updatePicture, 100);

// Asking the server. Whatever goes wrong is thrown as an error that is fit to show.

import { byId } from "./dom.js";

const STOPPED = "The app has stopped. Start it again, and open the new link that it prints.";

export class Stopped extends Error {}

export async function request(address, options) {
  let response;
  try {
    response = await fetch(address, options);
  } catch (error) {
    if (error.name === "AbortError") throw error;
  }
  const isJson = response?.headers.get("content-type") === "application/json";
  const isGone = !response || (response.status === 403 && !isJson); // Another start's token.
  if (byId("offline").hidden === isGone) {
    Object.assign(byId("offline"), { hidden: !isGone, textContent: STOPPED });
  }
  if (isGone) throw new Stopped("the app has stopped");
  if (!isJson && response.ok) return response;
  const answer = isJson ? await response.json() : { problem: `the app answered ${response.status}` };
  if (answer.problem) throw new Error(answer.problem);
  return answer;
}

export const ask = (action, values = {}, signal) =>
  request(`api/${action}`, { method: "POST", body: JSON.stringify(values), signal });

export async function askPicture(action, values) {
  const response = await ask(action, values);
  return { blob: await response.blob(), ...JSON.parse(response.headers.get("x-details")) };
}

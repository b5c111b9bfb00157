// The service's HTTP interface, which /openapi.json describes.

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

// Never a cookie, which a browser would also send on another site's behalf.
export const token = {
  get: () => sessionStorage.getItem("token") ?? "",
  set: (value: string) => sessionStorage.setItem("token", value),
};

/** A path in which each value stands as one part, whatever it holds. */
export const path = (texts: TemplateStringsArray, ...values: string[]) =>
  String.raw(texts, ...values.map(encodeURIComponent));

async function send(target: string, request: RequestInit = {}): Promise<Response> {
  const headers = { Authorization: `Bearer ${token.get()}` };
  const response = await fetch(target, { ...request, headers }).catch(() => {
    throw new Refusal(0, "The server does not answer. Is `fieldcast serve` still running?");
  });
  if (response.status === 401) dispatchEvent(new Event("unauthorised"));
  if (!response.ok) throw new Refusal(response.status, (await response.json()).error);
  return response;
}

export const get = async <Reply>(target: string): Promise<Reply> => (await send(target)).json();

export const getText = async (target: string) => (await send(target)).text();

export const post = async <Reply>(target: string, body: object = {}): Promise<Reply> =>
  (await send(target, { method: "POST", body: JSON.stringify(body) })).json();

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : `${error}`);

/** JSON has no NaN, so a figure that does not exist is null. */
export type Figure = number | null;

export type Outputs = Record<string, { mean: Figure; half_width?: Figure; unit?: string }>;

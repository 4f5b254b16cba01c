/** An error in the form that the company's API uses. */
export function refusal(status: number, error: string, description: string): Response {
  return Response.json({ error, error_description: description }, { status });
}

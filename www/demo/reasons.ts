// Why a request was refused or ended, in words.

const REASONS = new Map([
  ["relationship_revoked", "the relationship was revoked"],
  ["relationship_expired", "the relationship has expired"],
  ["relationship_limit_exceeded", "the daily limit is used up"],
  ["action_not_authorized", "the agreement does not allow this"],
  ["agent_blocked", "the staff have blocked this agent"],
  ["resource_busy", "another change to it is under way"],
  ["cancelled_by_agent", "the agent declined it"],
  ["cancelled_by_company", "the company withdrew it"],
  ["cancelled", "it was withdrawn"],
  ["expired", "it was not answered in time"],
  ["proposal_expired", "it was not accepted in time"],
  ["review_denied", "the staff denied it"],
  ["read_back_mismatch", "the result differs from the terms"],
  ["undeliverable", "it could not be delivered"],
  ["precondition_failed", "something else had changed in the meantime"],
  ["invalid_delivery_date", "that is not a date"],
  ["delivery_date_out_of_range", "there is no delivery on that date"],
  ["booking_released", "the booking was released"],
  ["invalid_dates", "check-out must come after check-in"],
  ["dates_out_of_range", "those dates are past, or too far ahead"],
  ["stay_too_long", "the stay is too long"],
  ["room_taken", "the room is taken on those nights"],
]);

export const reasonInWords = (code: string) => REASONS.get(code) ?? code.replaceAll("_", " ");

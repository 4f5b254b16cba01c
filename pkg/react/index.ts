"use client";

// vxp-relationship/react: the elements as components. React attaches no `onvxp-…` listener to markup
// that was rendered on a server, so these attach their own.

import { createElement, useEffect, useImperativeHandle, useRef } from "react";
import type { HTMLAttributes, ReactElement, Ref, RefAttributes } from "react";
import "vxp-relationship/consent";

import type {
  ConsentElement,
  ConsentEventMap,
  ConsentView,
  Overview,
  RelationshipsElement,
} from "../consent/index.ts";

type Listener<Type extends keyof ConsentEventMap> = (event: ConsentEventMap[Type]) => void;
type Listeners = { [Type in keyof ConsentEventMap]?: Listener<Type> };

interface Attributes<Element, View> extends Omit<HTMLAttributes<Element>, "onError"> {
  src?: string;
  view?: View | string | null;
  locale?: string;
  name?: string;
}

interface Props<Element, View> extends Attributes<Element, View> {
  signInUrl?: string;
  onError?: Listener<"vxp-error">;
  ref?: Ref<Element>;
}

export interface VxpConsentProps extends Props<ConsentElement, ConsentView> {
  onDecision?: Listener<"vxp-decision">;
  onDecided?: Listener<"vxp-decided">;
}

export interface VxpRelationshipsProps extends Props<RelationshipsElement, Overview> {
  onRevocation?: Listener<"vxp-revocation">;
  onRevoked?: Listener<"vxp-revoked">;
}

type Tag<Element, View> = Attributes<Element, View> &
  RefAttributes<Element> & { "sign-in-url"?: string } & {
    [Type in keyof ConsentEventMap as `on${Type}`]?: Listener<Type>;
  };

declare module "react" {
  namespace JSX {
    interface IntrinsicElements {
      "vxp-consent": Tag<ConsentElement, ConsentView>;
      "vxp-relationships": Tag<RelationshipsElement, Overview>;
    }
  }
}

function useElement<Element extends HTMLElement, View>(
  tag: string,
  { ref, view, signInUrl, onError, ...attributes }: Props<Element, View>,
  listeners: Listeners,
): ReactElement {
  const element = useRef<Element>(null);
  useImperativeHandle(ref, () => element.current!, []);
  useEffect(() => {
    const target = element.current;
    const all = Object.entries({ ...listeners, "vxp-error": onError }) as [string, EventListener][];
    for (const [type, listener] of all) target?.addEventListener(type, listener);
    return () => {
      for (const [type, listener] of all) target?.removeEventListener(type, listener);
    };
  });
  return createElement(tag, {
    ...attributes,
    // A server leaves out an attribute that is an object.
    view: view && typeof view === "object" ? JSON.stringify(view) : view,
    "sign-in-url": signInUrl,
    ref: element,
  });
}

/** `<vxp-consent>`: shows an agent's request and takes the person's decision. */
export function VxpConsent({ onDecision, onDecided, ...props }: VxpConsentProps): ReactElement {
  return useElement("vxp-consent", props, { "vxp-decision": onDecision, "vxp-decided": onDecided });
}

/** `<vxp-relationships>`: shows a person's agents, and lets them revoke. */
export function VxpRelationships({
  onRevocation,
  onRevoked,
  ...props
}: VxpRelationshipsProps): ReactElement {
  const listeners = { "vxp-revocation": onRevocation, "vxp-revoked": onRevoked };
  return useElement("vxp-relationships", props, listeners);
}

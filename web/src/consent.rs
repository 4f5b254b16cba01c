//! Rendering for the elements.

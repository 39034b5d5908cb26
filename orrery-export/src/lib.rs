//! Stills and films.

//! Reading records newest first, a page at a time.

use serde::{Deserialize, Serialize};

use super::{KEY_END, Order, Record, Tx, decode, path};
use crate::error::{Code, Result};

const DEFAULT_LIMIT: usize = 100;
/// Parsed, a caller's JSON can take ten times its size, so a page of large records ends early.
pub(crate) const MAX_PAGE_BYTES: usize = 1024 * 1024;
/// Most searches end at the newest record, so they read few at a time.
const SEARCH_STEP: usize = 8;
/// How many records one filtered page looks at.
const MAX_SEARCHED: usize = 2000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PageRequest {
    limit: usize,
    cursor: Option<String>,
}

impl PageRequest {
    #[doc(hidden)]
    pub const MAX_LIMIT: usize = 500;

    pub fn first(limit: usize) -> Self {
        Self { limit, cursor: None }
    }

    pub fn parse(limit: Option<&str>, cursor: Option<&str>) -> Result<Self> {
        let limit = limit.map_or(Some(DEFAULT_LIMIT), |text| text.parse().ok());
        let limit =
            limit.filter(|limit| (1..=Self::MAX_LIMIT).contains(limit)).ok_or_else(|| {
                Code::InvalidRequest
                    .because(format!("limit: must be from 1 to {}", Self::MAX_LIMIT))
            })?;
        let is_key =
            |key: &str| key.bytes().all(|c| c.is_ascii_alphanumeric() || b"-_.".contains(&c));
        if cursor.is_some_and(|cursor| !(1..=64).contains(&cursor.len()) || !is_key(cursor)) {
            return Err(Code::InvalidRequest.because("cursor: must be the next of an earlier page"));
        }
        Ok(Self { limit, cursor: cursor.map(str::to_owned) })
    }

    pub(crate) fn cursor(&self) -> Option<&str> {
        self.cursor.as_deref()
    }

    pub fn limit(&self) -> usize {
        self.limit
    }
}

impl Default for PageRequest {
    fn default() -> Self {
        Self { limit: DEFAULT_LIMIT, cursor: None }
    }
}

pub struct Page<R> {
    pub records: Vec<R>,
    pub next: Option<String>,
}

/// How many of these rows it takes to fill a page.
fn count_within_page(rows: &[(String, String)]) -> usize {
    let mut bytes = 0;
    let fills_page = |(_, json): &(String, String)| {
        bytes += json.len();
        bytes >= MAX_PAGE_BYTES
    };
    rows.iter().position(fills_page).map_or(rows.len(), |last| last + 1)
}

impl Tx<'_> {
    /// Records whose key starts with `prefix`.
    pub fn page<R: Record>(&self, prefix: &str, request: &PageRequest) -> Result<Page<R>> {
        let start = path::<R>(prefix);
        let end = match &request.cursor {
            Some(cursor) => format!("{start}{cursor}"),
            None => format!("{start}{KEY_END}"),
        };
        let mut rows = self.store.scan(&start..&end, Order::Descending, request.limit + 1)?;
        let length = count_within_page(&rows).min(request.limit);
        let has_more = rows.len() > length;
        rows.truncate(length);
        let next = rows.last().filter(|_| has_more).and_then(|(key, _)| key.strip_prefix(&start));
        Ok(Page {
            next: next.map(str::to_owned),
            records: rows.iter().map(|(_, json)| decode(json)).collect::<Result<_>>()?,
        })
    }

    /// Like [`Self::page`], with only what `select` gives. A search for something rare ends early, with
    /// a short page and a `next`.
    pub(crate) fn page_of<R: Record, T>(
        &mut self,
        prefix: &str,
        request: &PageRequest,
        mut select: impl FnMut(&mut Self, R) -> Result<Option<T>>,
    ) -> Result<Page<T>> {
        let (mut records, mut cursor) = (Vec::new(), request.cursor.clone());
        for _ in 0..MAX_SEARCHED {
            let step = self.page::<R>(prefix, &PageRequest { limit: 1, cursor })?;
            for record in step.records {
                records.extend(select(self, record)?);
            }
            cursor = step.next;
            if cursor.is_none() || records.len() == request.limit.min(DEFAULT_LIMIT) {
                break;
            }
        }
        Ok(Page { records, next: cursor })
    }

    /// The newest records, up to and including the first that `is_last` holds for.
    pub fn newest_until<R: Record>(
        &self,
        prefix: &str,
        is_last: impl Fn(&R) -> bool,
    ) -> Result<Vec<R>> {
        let mut found = Vec::new();
        let mut request = PageRequest { limit: SEARCH_STEP, cursor: None };
        loop {
            let page = self.page(prefix, &request)?;
            for record in page.records {
                let is_last = is_last(&record);
                found.push(record);
                if is_last {
                    return Ok(found);
                }
            }
            if page.next.is_none() {
                return Ok(found);
            }
            request = PageRequest { limit: DEFAULT_LIMIT, cursor: page.next };
        }
    }

    pub fn all<R: Record>(&self, prefix: &str) -> Result<Vec<R>> {
        self.newest_until(prefix, |_| false)
    }
}

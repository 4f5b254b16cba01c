//! What is held about one customer, a page at a time: their own object, then each Party object.

use crate::audit::AuditAction;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::party;
use super::personal::Personal;
use crate::backend::events::Event;
use crate::company::Company;
use crate::consent::decision::Decision;
use crate::error::{Code, Result};
use crate::operation::record::Operation;
use crate::operation::spending::Spending;
use crate::outbox::entry::Entry;
use crate::relationship::delegation::Delegation;
use crate::relationship::record::Relationship;
use crate::seal::Address;
use crate::store::{Batch, MAX_PAGE_BYTES, Tx, UseCase};

const CURSOR_PREFIX: &str = "cur_";
/// A page's size is checked after this many records.
const STEP: usize = 25;

const SECTIONS: &[Section] = &[
    section::<Decision>,
    section::<Delegation>,
    section::<Relationship>,
    section::<Entry>,
    section::<Operation>,
    section::<Event>,
    section::<Spending>,
];

/// Where a page starts.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// The Party object to ask, or `None` for the Customer's.
    pub party: Option<Address>,
    section: usize,
    after: Option<String>,
}

impl Position {
    pub fn start_of(party: Address) -> Self {
        Self { party: Some(party), ..Self::default() }
    }

    pub fn from_cursor(company: &Company, cursor: Option<&str>) -> Result<Self> {
        let Some(cursor) = cursor else { return Ok(Self::default()) };
        let position = company.secrets.sealer.open(CURSOR_PREFIX, cursor);
        position.ok_or_else(|| {
            Code::InvalidRequest.because("cursor: must be the next of an earlier page")
        })
    }

    pub fn to_cursor(&self, company: &Company) -> Result<String> {
        company.secrets.sealer.seal(CURSOR_PREFIX, self)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Export {
    pub customer: Address,
    pub from: Position,
    pub limit: usize,
}

/// Adds one batch of one kind to the page, and moves the position past it.
pub(super) type Section = fn(&mut Tx, &mut Export, &mut Vec<Value>) -> Result<()>;

pub(super) fn section<R: Personal>(
    tx: &mut Tx,
    export: &mut Export,
    page: &mut Vec<Value>,
) -> Result<()> {
    let Batch { records, next } =
        tx.batch::<R>(export.from.after.as_deref(), STEP.min(export.limit - page.len()))?;
    for (_, record) in records.into_iter().filter(|(_, it)| it.is_about(&export.customer)) {
        page.push(json!(record.export(tx)?));
    }
    export.from.section += usize::from(next.is_none());
    export.from.after = next;
    Ok(())
}

impl UseCase for Export {
    /// The records, and the next position if the page is full. With no position, go on with the next
    /// party.
    type Output = (Vec<Value>, Option<Position>);

    fn run(mut self, tx: &mut Tx) -> Result<Self::Output> {
        let sections = if self.from.party.is_some() { party::SECTIONS } else { SECTIONS };
        if self.from == Position::default()
            && let Some(Decision { customer_id, .. }) = tx.first("", 1)?.pop()
        {
            AuditAction::CustomerExported
                .of(&*customer_id)
                .for_customer(&*customer_id)
                .record(tx)?;
        }
        let (mut page, mut bytes) = (Vec::new(), 0);
        while let Some(section) = sections.get(self.from.section) {
            if page.len() >= self.limit || bytes >= MAX_PAGE_BYTES {
                return Ok((page, Some(self.from)));
            }
            let before = page.len();
            section(tx, &mut self, &mut page)?;
            bytes += page.iter().skip(before).map(|it| it.to_string().len()).sum::<usize>();
        }
        Ok((page, None))
    }
}

//! What the agent can read.

use lazaretto_protocol::{
    Code, MessageId,
    api::{Acknowledged, Inbox, Page},
    audit::Event,
    envelope::Envelope,
};

use super::{
    Ledger,
    receive::{Arrival, State},
};
use crate::{
    screening::Screened,
    storage::{Failure, Storage, to_json},
};

impl<S: Storage> Ledger<'_, S> {
    /// The only way into the inbox. Its order is that of delivery, so a cursor never skips a late message.
    pub(super) fn deliver(&mut self, arrival: &Arrival, screened: Screened) -> Result<(), Failure> {
        let (extract, rules) = screened.into_parts();
        let Arrival { id, from, at, .. } = arrival.clone();
        let seq = self.audit(Event::Delivered { id: id.clone(), from: from.clone(), rules })?;
        let envelope = to_json(&Envelope::new(id, from, at, extract))?;
        self.storage.run("INSERT INTO inbox VALUES (?, ?)", &[seq.into(), envelope.as_str().into()])?;
        Ok(self.set_state(arrival, State::Delivered { seq })?)
    }

    pub(super) fn inbox(&self, page: Page) -> Result<Inbox, Failure> {
        let mut rows: Vec<(u32, Envelope)> = self.storage.rows(
            "SELECT '[' || seq || ',' || envelope || ']' FROM inbox WHERE seq > ? ORDER BY seq LIMIT ?",
            &[page.after().into(), (page.limit() + 1).into()],
        )?;
        let next = page.cut(&mut rows, |&(seq, _)| seq);
        Ok(Inbox { messages: rows.into_iter().map(|(_, envelope)| envelope).collect(), next })
    }

    /// Acknowledging twice is harmless. A held message is answered like one that does not exist.
    pub(super) fn acknowledge(&mut self, ids: Vec<MessageId>) -> Result<Acknowledged, Failure> {
        let find = |id: MessageId| match self.state_of(&id)? {
            Some(State::Delivered { seq }) => Ok((id, seq)),
            _ => Err(Failure::refused(
                Code::NotFound,
                format!("{id} was never in this inbox, so nothing was acknowledged"),
            )),
        };
        let mut removed = Vec::new();
        for (id, seq) in ids.into_iter().map(find).collect::<Result<Vec<_>, _>>()? {
            if !self.storage.run("DELETE FROM inbox WHERE seq = ? RETURNING 'true'", &[seq.into()])?.is_empty() {
                removed.push(id);
            }
        }
        let acknowledged = removed.len();
        if acknowledged > 0 {
            self.audit(Event::Acknowledged { ids: removed })?;
        }
        Ok(Acknowledged { acknowledged })
    }
}

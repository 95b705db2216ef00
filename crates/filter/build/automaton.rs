//! Compiles regular expressions to the source of an anchored `Automaton`.

use std::collections::HashMap;

use regex_automata::{
    Anchored, MatchKind,
    dfa::{Automaton as _, StartKind, dense},
    nfa::thompson,
    util::{start, syntax},
};

use crate::{Result, hashing};

pub struct Compiled {
    /// Bytes of one class are alike to every pattern.
    classes: [u8; 256],
    /// Each state's successor by byte. State 0 is dead and state 1 is the start.
    rows: Vec<[u16; 256]>,
    /// The patterns that matched just before the byte that led to each state.
    accepted: Vec<Vec<usize>>,
}

pub fn compile(patterns: &[String]) -> Result<Compiled> {
    let dfa = dense::Builder::new()
        .configure(dense::Config::new().match_kind(MatchKind::All).start_kind(StartKind::Anchored).accelerate(false))
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .thompson(thompson::Config::new().utf8(false))
        .build_many(patterns)?;
    let start = dfa.start_state(&start::Config::new().anchored(Anchored::Yes))?;

    let mut found = vec![start];
    let mut numbers = HashMap::from([(start, 1)]);
    let classes = std::array::from_fn(|byte| dfa.byte_classes().get(byte as u8));
    let mut compiled = Compiled { classes, rows: vec![[0; 256]], accepted: vec![vec![]] };
    while let Some(&state) = found.get(compiled.rows.len() - 1) {
        let mut row = [0; 256];
        for byte in 0..=u8::MAX {
            let next = dfa.next_state(state, byte);
            if !dfa.is_dead_state(next) {
                let number = *numbers.entry(next).or_insert_with(|| {
                    found.push(next);
                    found.len()
                });
                row[usize::from(byte)] = u16::try_from(number)?;
            }
        }
        let matches = if dfa.is_match_state(state) { dfa.match_len(state) } else { 0 };
        let mut accepted: Vec<usize> = (0..matches).map(|index| dfa.match_pattern(state, index).as_usize()).collect();
        accepted.sort_unstable();
        compiled.rows.push(row);
        compiled.accepted.push(accepted);
    }
    Ok(compiled)
}

impl Compiled {
    /// An `Automaton` expression whose patterns report `labels`.
    pub fn source(&self, labels: &[String]) -> String {
        let mut states = String::new();
        let mut bands: Vec<u16> = Vec::new();
        let mut label_sets: Vec<&[usize]> = vec![&[]];
        for (row, accepted) in self.rows.iter().zip(&self.accepted) {
            let mut by_class = vec![0; usize::from(self.classes[255]) + 1];
            self.classes.iter().zip(row).for_each(|(&class, &next)| by_class[usize::from(class)] = next);
            let (row, otherwise) = (by_class, row[0]);
            let first = row.iter().position(|&next| next != otherwise).unwrap_or(0);
            let end = row.iter().rposition(|&next| next != otherwise).map_or(0, |last| last + 1);
            let set = label_sets.iter().position(|set| set == accepted).unwrap_or_else(|| {
                label_sets.push(accepted);
                label_sets.len() - 1
            });
            states += &format!("State::new({}, {first}, {}, {otherwise}, {set}),", bands.len(), end - first);
            bands.extend(&row[first..end]);
        }
        let label_sets: String = label_sets
            .iter()
            .map(|set| format!("&[{}],", set.iter().map(|&index| &*labels[index]).collect::<Vec<_>>().join(",")))
            .collect();
        let classes = self.classes;
        format!("Automaton {{ classes: {classes:?}, states: &[{states}], bands: &{bands:?}, labels: &[{label_sets}] }}")
    }

    /// Non-zero for the hash of any four bytes that can begin a match.
    pub fn openings(&self) -> Vec<u8> {
        let mut table = vec![0u8; hashing::SLOTS];
        self.mark_openings(1, false, &mut Vec::new(), &mut table);
        table
    }

    fn mark_openings(&self, state: usize, matched: bool, path: &mut Vec<u8>, table: &mut [u8]) {
        if let Ok(opening) = <[u8; 4]>::try_from(&path[..]) {
            table[hashing::opening_slot(opening)] = 1;
            return;
        }
        let matched = matched || !self.accepted[state].is_empty();
        for byte in 0..=u8::MAX {
            let next = usize::from(self.rows[state][usize::from(byte)]);
            if next != 0 || matched {
                path.push(byte);
                self.mark_openings(next, matched, path, table);
                path.pop();
            }
        }
    }
}

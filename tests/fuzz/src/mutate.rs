//! libFuzzer's changes to bytes seldom leave valid JSON, so most changes are made to one value instead.

use libfuzzer_sys::fuzzer_mutate;
use serde_json::{Value, json};

/// A valid input, line by line.
pub type Example = Vec<Value>;

/// For `fuzz_mutator!`: changes `buffer[..size]`, or starts again from an example, and gives the new size.
pub fn mutate(
    (buffer, size, max_size, seed): (&mut [u8], usize, usize, u32),
    examples: fn() -> Vec<Example>,
) -> usize {
    let mut dice = Dice(seed.into());
    let changed = match dice.below(200) {
        0 => {
            let examples = examples();
            let lines = examples[dice.below(examples.len())].iter().map(Value::to_string);
            Some(lines.collect::<Vec<_>>().join("\n").into_bytes())
        }
        1..50 => None,
        _ => change_a_line(&buffer[..size], &mut dice),
    };
    match changed.filter(|input| input.len() <= max_size) {
        Some(input) => {
            buffer[..input.len()].copy_from_slice(&input);
            input.len()
        }
        None => fuzzer_mutate(buffer, size, max_size),
    }
}

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound.max(1)
    }
}

fn change_a_line(input: &[u8], dice: &mut Dice) -> Option<Vec<u8>> {
    let mut lines: Vec<&[u8]> = input.split(|byte| *byte == b'\n').collect();
    let (chosen, other) = (dice.below(lines.len()), dice.below(lines.len()));
    let mut document = serde_json::from_slice(lines[chosen]).ok()?;
    let mut donor = serde_json::from_slice(lines[other]).unwrap_or_default();
    let graft = somewhere(&mut donor, dice).take();
    change(somewhere(&mut document, dice), graft, dice);
    let line = document.to_string();
    lines[chosen] = line.as_bytes();
    Some(lines.join(&b'\n'))
}

fn somewhere<'a>(value: &'a mut Value, dice: &mut Dice) -> &'a mut Value {
    let children = value.as_array().map(Vec::len).or(value.as_object().map(|it| it.len()));
    let children = children.unwrap_or(0);
    if children == 0 || dice.below(6) == 0 {
        return value;
    }
    let index = dice.below(children);
    let child = match value {
        Value::Object(members) => members.values_mut().nth(index),
        array => array.get_mut(index),
    };
    somewhere(child.expect("the index is in range"), dice)
}

fn change(value: &mut Value, graft: Value, dice: &mut Dice) {
    match (dice.below(8), &mut *value) {
        (0, _) => *value = graft,
        (1, _) => *value = extreme(dice),
        (2, Value::String(text)) => *text = text.repeat(1 << dice.below(8)),
        (2, _) => *value = (0..1 << dice.below(8)).fold(value.take(), |inner, _| json!([inner])),
        (3..=5, Value::Array(items)) if !items.is_empty() => {
            let item = items.remove(dice.below(items.len()));
            items.extend(std::iter::repeat_n(item, [0, 1, 2, 30][dice.below(4)]));
        }
        (3..=5, Value::Object(members)) => {
            let (dropped, mut index) = (dice.below(members.len()) + 1, 0);
            members.retain(|_, _| {
                index += 1;
                index != dropped
            });
        }
        (_, Value::Array(items)) => items.push(graft),
        (_, Value::Object(members)) => {
            let name = members.keys().nth(dice.below(members.len()));
            members.insert(changed_text(name.map_or("", String::as_str)), graft);
        }
        (_, Value::String(text)) => *text = changed_text(text),
        (_, Value::Number(number)) => {
            let step = (1 << dice.below(20)) * [1, -1][dice.below(2)];
            *value = json!(number.as_i64().unwrap_or(0).wrapping_add(step));
        }
        (_, other) => *other = json!(*other != true),
    }
}

fn changed_text(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    let room = text.len() + 32;
    bytes.resize(room, 0);
    let size = fuzzer_mutate(&mut bytes, text.len(), room);
    String::from_utf8_lossy(&bytes[..size]).into_owned()
}

fn extreme(dice: &mut Dice) -> Value {
    let mut extremes = json!([
        null,
        true,
        false,
        0,
        -1,
        0.5,
        1e300,
        -1e300,
        u32::MAX,
        1u64 << 32,
        1u64 << 53,
        u64::MAX,
        i64::MIN,
        "",
        " ",
        "\u{0}",
        "é😀\u{202e}",
        [],
        {},
    ]);
    let count = extremes.as_array().map_or(0, Vec::len);
    extremes[dice.below(count)].take()
}

use serde_json::json;

use super::*;
use crate::testing::config_json;

fn config() -> Config {
    let option = |id, en| json!({"id": id, "wording": {"en": en}});
    let question = |id, options, phrases| json!({"id": id, "kind": "question", "wording": {"en": "Ask"}, "options": options, "phrases": phrases});
    let mut config = config_json();
    config["actions"] = json!([
        question(
            "alerta.confirmar_o_bloquear",
            json!([
                option("confirmar", "Confirm the order"),
                option("bloquear", "Block the order")
            ]),
            json!({"en": ["suspicious orders"], "es": ["pedidos sospechosos"]}),
        ),
        question(
            "alerta.mantener_o_liberar",
            json!([option("mantener", "Hold the room"), option("liberar", "Release it")]),
            json!({"en": ["late"]}),
        ),
        question(
            "plan.renew",
            json!([option("yes", "Renew"), option("no", "Don't renew")]),
            json!({})
        ),
    ]);
    Config::parse(&config.to_string()).unwrap()
}

fn chosen(action: usize, text: &str) -> Option<String> {
    let action = &config().actions[action];
    let options: Vec<_> = action.options.iter().map(|option| option.id.clone()).collect();
    Text::new(text).choice(Some(action), &options, "P-1042").map(str::to_owned)
}

#[test]
fn an_unmistakable_text_chooses() {
    for (action, text, option) in [
        (0, "confirmar", "confirmar"),
        (0, "  ¡Sí, CONFIRMO el pedido!\r\n", "confirmar"),
        (0, "Block p-1042, please.", "bloquear"),
        (0, "bloque\u{301}alo", "bloquear"),
        (0, "ｂｌｏｃｋ", "bloquear"),
        (1, "Mantén la reserva, por favor", "mantener"),
        (1, "release it", "liberar"),
        (2, "no thanks", "no"),
        (2, "don’t renew", "no"),
        (2, "Yes, renew", "yes"),
    ] {
        assert_eq!(chosen(action, text).as_deref(), Some(option), "{text}");
    }
}

#[test]
fn any_doubt_chooses_nothing() {
    for (action, text) in [
        (0, "no confirmo"),
        (0, "confirm?"),
        (0, "¿confirmo"),
        (0, "confirm or block"),
        (0, "confirm block"),
        (0, "confirm 👎"),
        (0, "confirm не"),
        (0, "unblock"),
        (0, "block P-1043"),
        (0, "yes"),
        (0, ""),
        (1, "don't release it"),
        (1, "release it tomorrow"),
        (1, "hold on"),
        (1, "nunca liberar"),
        (2, "yes no"),
        (2, "no, renew"),
    ] {
        assert_eq!(chosen(action, text), None, "{text}");
    }
}

#[test]
fn only_what_is_asked_for_is_heard() {
    let config = config();
    let asked =
        |text| Text::new(text).ask(&config).map(|ask| (ask.actions.join(" "), ask.language));
    let (order, room) = ("alerta.confirmar_o_bloquear", "alerta.mantener_o_liberar");
    for (text, actions, language) in [
        ("VXP relationship", order, Some("en")),
        ("AVISAME de pedidos sospechosos", order, Some("es")),
        ("Alert me if I am not there or late", room, Some("en")),
        ("Not suspicious orders. Ask when I'm late.", room, Some("en")),
        (room, room, None),
        ("late, and suspicious orders", &format!("{order} {room}"), Some("en")),
    ] {
        assert_eq!(asked(text), Some((actions.into(), language)), "{text}");
    }
    for text in ["", "chocolate", "Don't alert me about suspicious orders", "no quiero alertas"] {
        assert_eq!(asked(text), None, "{text}");
    }
}

//! `vxp-bindgen MODULE.wasm OUT_DIR NAME`: what `wasm-bindgen --target web` writes.

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [module, out_dir, name] = arguments.as_slice() else {
        return Err("usage: vxp-bindgen MODULE.wasm OUT_DIR NAME".into());
    };
    Bindgen::new()
        .input_path(module)
        .out_name(name)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_producers_section(true)
        // pkg/edge/instance.ts calls this function to replace a damaged instance.
        .reset_state_function(name == "edge")
        .generate(out_dir)?;
    Ok(())
}

//! An SVG picture as PNG or PDF.

use std::path::Path;
use std::sync::{Arc, Once};

use krilla::page::PageSettings;
use krilla_svg::{SurfaceExt, SvgSettings};
use procmine_core::Result;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{FontResolver, Options, Tree};

use crate::cannot_draw;

/// In points. Readers refuse larger pages.
const LONGEST_PDF_SIDE: f32 = 14_400.0;
const LONGEST_PNG_SIDE: f32 = 16_000.0;
const MOST_PNG_PIXELS: f32 = 40e6;
const PNG_SHARPNESS: f32 = 2.0;
const POINTS_PER_METRE: f32 = 72.0 / 0.0254;

/// The picture in pixels. It must have an opaque background.
pub fn png(svg: &str, font: &Path) -> Result<Vec<u8>> {
    let tree = parse(svg, font)?;
    let (width, height) = (tree.size().width(), tree.size().height());
    let zoom = PNG_SHARPNESS.min(LONGEST_PNG_SIDE / width.max(height)).min((MOST_PNG_PIXELS / (width * height)).sqrt());
    let [columns, rows] = [width, height].map(|side| ((zoom * side) as u32).max(1));
    let mut pixels = Pixmap::new(columns, rows).ok_or_else(|| cannot_draw("it is too large"))?;
    resvg::render(&tree, Transform::from_scale(zoom, zoom), &mut pixels.as_mut());

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, columns, rows);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    let density = (zoom * POINTS_PER_METRE).round() as u32;
    encoder.set_pixel_dims(Some(png::PixelDimensions { xppu: density, yppu: density, unit: png::Unit::Meter }));
    encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels.data())).map_err(cannot_draw)?;
    Ok(file)
}

/// The picture on one page, with text that can be searched and copied.
pub fn pdf(svg: &str, font: &Path) -> Result<Vec<u8>> {
    let tree = parse(svg, font)?;
    let (width, height) = (tree.size().width(), tree.size().height());
    let scale = (LONGEST_PDF_SIDE / width.max(height)).min(1.0);
    let size =
        krilla::geom::Size::from_wh(scale * width, scale * height).ok_or_else(|| cannot_draw("it has no size"))?;
    let mut document = krilla::Document::new();
    document.start_page_with(PageSettings::new(size)).surface().draw_svg(&tree, size, SvgSettings::default());
    document.finish().map_err(|error| cannot_draw(format_args!("{error:?}")))
}

/// All text is set in `font`. The system's fonts are looked at only for a character that it lacks.
fn parse(svg: &str, font: &Path) -> Result<Tree> {
    let (fallback, loaded) = (FontResolver::default_fallback_selector(), Once::new());
    let font_resolver = FontResolver {
        select_font: Box::new(|_, fonts| fonts.faces().next().map(|face| face.id)),
        select_fallback: Box::new(move |character, tried, fonts| {
            loaded.call_once(|| Arc::make_mut(fonts).load_system_fonts());
            fallback(character, tried, fonts)
        }),
    };
    let mut options = Options { font_resolver, ..Options::default() };
    options.fontdb_mut().load_font_data(std::fs::read(font).map_err(cannot_draw)?);
    Tree::from_str(svg, &options).map_err(cannot_draw)
}

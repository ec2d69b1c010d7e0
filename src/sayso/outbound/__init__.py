"""The one builder of the records that leave, and the preview of them."""

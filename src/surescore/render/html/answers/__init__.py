"""The sentences that open the page's sections. They say only what the stored report holds."""

# The MCP tools. Each takes the fields of its operation in openapi.yaml, less `without`, plus `with`.
instructions: >-
  Short links for agents that forget. Asking again is safe: the same owner and destination give the
  same link. With no API key, it is best to ask your user to connect you to a workspace (see /llms.txt).
  Until then, send an owner_hint with every call, and soft_ownership true with every new link. Use your
  project's address as the hint, such as github.com/acme/shop, exactly the same each time and never your
  role. A hint that others can guess is not private. In anything that lasts, write permanent_url: a slug
  that nobody uses can pass to another link.
  If a result has retry_after, wait that many seconds and call again.

arguments:
  owner_hint: {type: string, description: The owner_hint that you make links with. Not needed if the connection has an API key.}
  manage_secret: {type: string, description: "The link's manage_secret, or a token. Not needed with the owner's API key, or the hint of a soft-owned link."}
  id: {type: string, description: "To give the slug to a link that you have, its id. Leave it out to make a new link."}
  remove: {type: array, items: {type: string}, description: "With id, fields to take off the link, as in update_link."}
  idempotency_key:
    type: string
    description: >-
      A random value of 20 characters or more. A retry with it gets the first answer
      again. Use it with max_clicks or reuse false, where a repeat would make a second link.

tools:
  create_link:
    operation: create_link
    without: [force]
    with: [idempotency_key]
    title: Create a short link
    description: >-
      Shorten a URL, or get back the link that you already made for it. Without an API key, give a stable
      owner_hint and soft_ownership true, so that you can find and change the link later with the hint
      alone. Keep link.permanent_url. The outcome slug_taken is not an error and gives you no link:
      call the `tool` of one of its `options` with that option's `arguments`.
    annotations: {readOnlyHint: false, destructiveHint: false, idempotentHint: false}

  create_links:
    operation: create_links
    without: [force]
    with: [idempotency_key]
    title: Create many short links
    description: >-
      Shorten several URLs in one call. Each of `results` is what create_link would answer for that link, or
      has an `error`. Send again only the links that failed.
    annotations: {readOnlyHint: false, destructiveHint: false, idempotentHint: false}

  find_links:
    operation: list_links
    with: [owner_hint]
    title: Find your links
    description: >-
      List your links, newest first, with their ids. Use it when you have forgotten a link. It needs the
      connection's API key, or the owner_hint of links made with soft_ownership.
    annotations: {readOnlyHint: true}

  check_slug:
    operation: check_slug
    with: [owner_hint]
    title: Check a slug
    description: Tell whether a slug is free, held or dormant, and when it changed hands. There is no need to check before create_link.
    annotations: {readOnlyHint: true}

  reclaim_slug:
    operation: create_link
    without: [force]
    with: [id, remove, idempotency_key]
    required: [slug]
    title: Take a dormant slug
    description: >-
      Take a dormant slug from the link that holds it, for a new link to destination_url or for your link
      `id`. Whoever still has the old short URL will then reach your destination, so prefer a suffixed slug
      unless the exact name matters. A slug in use is never taken: the outcome is then slug_taken.
    annotations: {readOnlyHint: false, destructiveHint: true, idempotentHint: false}

  update_link:
    operation: update_link
    without: [force]
    with: [manage_secret, idempotency_key]
    title: Change a link
    description: >-
      Change the destination, slug, start, expiry, password, title or tags of your link. Leave out what should
      stay, and name in `remove` what should go. Its permanent_url never changes; a slug that it gives up stops
      working. With the outcome slug_taken, nothing was changed.
    annotations: {readOnlyHint: false, destructiveHint: true, idempotentHint: false}

  delete_link:
    operation: delete_link
    with: [owner_hint, manage_secret]
    title: Delete a link
    description: Delete your link for good. Its short URL and its permanent_url stop working for everyone. To move it, use update_link.
    annotations: {readOnlyHint: false, destructiveHint: true, idempotentHint: true}
    output:
      type: object
      required: [id, status]
      properties: {id: {type: string}, status: {type: string, const: deleted}}

  link_stats:
    operation: get_stats
    with: [owner_hint, manage_secret]
    title: Count a link's clicks
    description: Count the clicks on your link by day, by kind of visitor, and by referrer, browser, system and country.
    annotations: {readOnlyHint: true}

  total_stats:
    operation: total_stats
    with: [owner_hint]
    title: Add up your links' clicks
    description: Count the clicks on all your links together, or on those with one tag, as link_stats does for one link.
    annotations: {readOnlyHint: true}

# What differs under a workspace's address, where the tools take no hints or secrets.
workspace:
  instructions: >-
    Short links. This connection owns every link made through it, in any session, and the same
    destination gives the same link. To move or measure a link, get its id from find_links. In anything
    that lasts, write permanent_url: a slug that nobody uses can pass to another link. If a result has
    retry_after, wait that many seconds and call again.
  descriptions:
    create_link: >-
      Shorten a URL, or get back the link that you already made for it. The outcome slug_taken is not an
      error and gives you no link: call the `tool` of one of its `options` with that option's `arguments`.
    find_links: List your links, newest first, with their ids. Use it when you have forgotten a link.

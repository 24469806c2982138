/**
 * The planted stores that have a REST face, with the route of each tool. `:name` is the argument in the path, and a
 * create ends with its status.
 *
 * @type {Record<string, Record<string, string>>}
 */
export const FACES = {
  notes: {
    create_note: 'POST /notes 201',
    get_note: 'GET /notes/:id',
    list_notes: 'GET /notes',
    search_notes: 'GET /search/notes',
    update_note: 'PATCH /notes/:id',
    delete_note: 'DELETE /notes/:id',
  },
  contacts: {
    createContact: 'POST /contacts 201',
    getContact: 'GET /contacts/:contactId',
    listContacts: 'GET /contacts',
    updateContact: 'PATCH /contacts/:contactId',
    removeContact: 'DELETE /contacts/:contactId',
  },
  shop: {
    createCustomer: 'POST /customers 201',
    getCustomer: 'GET /customers/:customerId',
    listCustomers: 'GET /customers',
    updateCustomer: 'PATCH /customers/:customerId',
    deleteCustomer: 'DELETE /customers/:customerId',
    placeOrder: 'POST /orders 201',
    getOrder: 'GET /orders/:orderId',
    listOrders: 'GET /orders',
    markOrderShipped: 'POST /orders/:orderId/ship',
    deleteOrder: 'DELETE /orders/:orderId',
  },
  tracker: {
    create_issue: 'POST /issues 201',
    get_issue: 'GET /issues/:issue_number',
    list_issues: 'GET /issues',
    update_issue: 'PATCH /issues/:issue_number',
    close_issue: 'POST /issues/:issue_number/close',
    reopen_issue: 'POST /issues/:issue_number/reopen',
    delete_issue: 'DELETE /issues/:issue_number',
    add_issue_comment: 'POST /issues/:issue_number/comments 201',
    list_issue_comments: 'GET /issues/:issue_number/comments',
    delete_issue_comment: 'DELETE /comments/:comment_id',
  },
  boards: {
    startBoard: 'POST /boards 201',
    allBoards: 'GET /boards',
    fetchBoard: 'GET /boards/:id',
    dropBoard: 'DELETE /boards/:id',
    addCard: 'POST /boards/:boardId/cards 201',
    findCards: 'GET /boards/:boardId/cards',
    fetchCard: 'GET /cards/:id',
    editCard: 'PATCH /cards/:id',
    dropCard: 'DELETE /cards/:id',
    commentOnCard: 'POST /cards/:cardId/comments 201',
  },
  rentals: {
    add_equipment: 'POST /equipment 201',
    get_equipment: 'GET /equipment/:equipment_id',
    list_equipment: 'GET /equipment',
    update_equipment: 'PATCH /equipment/:equipment_id',
    delete_equipment: 'DELETE /equipment/:equipment_id',
    create_rental: 'POST /rentals 201',
    get_rental: 'GET /rentals/:rental_id',
    list_rentals: 'GET /rentals',
    return_rental: 'POST /rentals/:rental_id/return',
  },
};

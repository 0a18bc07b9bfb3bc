(* Lemmas on indices, sums, minima and matrices. *)
Require Import Lia.
Require Export Farcheck.Basics.

Lemma count_spec n k : (k < count n)%nat <-> INR k < n.
Proof.
  unfold count; destruct (base_Int_part (- n)) as [A B]; rewrite INR_IZR_INZ; split; intro H.
  - assert (L : (Z.of_nat k + Int_part (- n) + 1 <= 0)%Z) by lia. apply IZR_le in L; rewrite !plus_IZR in L; lra.
  - assert (Z.of_nat k + Int_part (- n) < 0)%Z by (apply lt_IZR; rewrite plus_IZR; lra). lia.
Qed.
Lemma count_nat k : count (INR k) = k.
Proof.
  destruct (Nat.lt_total (count (INR k)) k) as [H | [H | H]]; auto.
  - apply lt_INR, count_spec in H; lia.
  - apply count_spec in H; lra.
Qed.
Lemma index_nat i : whole i -> 0 <= i -> exists k, i = INR k.
Proof. intros [k ->] H; apply le_IZR in H; exists (Z.to_nat k); now rewrite INR_IZR_INZ, Z2Nat.id. Qed.
Lemma each_nat n P : each n P <-> forall k, (k < count n)%nat -> P (INR k).
Proof.
  split.
  - intros H k L; apply H; [apply whole_nat | split; [apply pos_INR | now apply count_spec]].
  - intros H i w [A B]; destruct (index_nat i w A) as [k ->]; now apply H, count_spec.
Qed.
Lemma each_count n P : each n P <-> each (INR (count n)) P.
Proof. now rewrite !each_nat, count_nat. Qed.
Lemma each_next k P : each (INR (S k)) P <-> each (INR k) P /\ P (INR k).
Proof.
  rewrite !each_nat, !count_nat; split; [split; intros; apply H; lia |].
  intros [A B] j L; destruct (Nat.eq_dec j k) as [-> |]; [| apply A; lia]; auto.
Qed.
Lemma each_none P : each (INR 0) P. Proof. intros i _ H; simpl in H; lra. Qed.
Lemma forall_index_single P : each 1 P = P 0.
Proof. apply iff_eq; change 1 with (INR 1); rewrite each_next; pose proof (each_none P); tauto. Qed.
Lemma induction n (P : R -> Prop) :
  (0 < n -> P 0) -> each n (fun l => l + 1 < n /\ P l -> P (l + 1)) -> each n P.
Proof.
  rewrite !each_nat; intros B H k; induction k; intro L; pose proof (proj1 (count_spec _ _) L); [now apply B |].
  rewrite S_INR in *; apply H; [| split; [| apply IHk]]; auto; lia.
Qed.

Lemma sum_next k f : sum (INR (S k)) f = sum (INR k) f + f (INR k).
Proof. unfold sum; now rewrite !count_nat. Qed.
Lemma sum_ext n f g : each n (fun i => f i = g i) -> sum n f = sum n g.
Proof.
  rewrite each_nat; unfold sum; induction (count n); intro H; simpl; [| rewrite IHn0, H]; auto.
Qed.
Lemma sum_le n f g : each n (fun i => f i <= g i) -> sum n f <= sum n g.
Proof. rewrite each_nat; unfold sum; induction (count n); intro H; simpl; [lra | apply Rplus_le_compat; auto]. Qed.
Lemma sum_lt n f g : 1 <= n -> each n (fun i => f i < g i) -> sum n f < sum n g.
Proof.
  intro N; assert (L : (0 < count n)%nat) by (apply count_spec; simpl; lra).
  rewrite each_nat; unfold sum; induction L; intro H; simpl in *; [specialize (H O (le_n _)); simpl in H; lra |].
  apply Rplus_lt_compat; auto.
Qed.
Ltac by_terms n := unfold sum; induction (count n) as [| k IH]; simpl; [| rewrite ?IH]; try ring.
Lemma sum_zero n : sum n (fun _ => 0) = 0. Proof. by_terms n. Qed.
Lemma sum_nonnegative n f : each n (fun i => 0 <= f i) -> 0 <= sum n f.
Proof. intro H; rewrite <- (sum_zero n); now apply sum_le. Qed.
Lemma sum_add n f g : sum n (fun i => f i + g i) = sum n f + sum n g. Proof. by_terms n. Qed.
Lemma sum_scale n c f : sum n (fun i => c * f i) = c * sum n f. Proof. by_terms n. Qed.
Lemma sum_linear n c f g s : sum n g = s -> sum n (fun i => c * f i + g i) = c * sum n f + s.
Proof. intros <-; now rewrite sum_add, sum_scale. Qed.
Lemma sum_swap n m (f : matrix) : sum n (fun i => sum m (f i)) = sum m (fun j => sum n (fun i => f i j)).
Proof.
  unfold sum at 1 4; induction (count n); simpl; [now rewrite sum_zero | now rewrite sum_add, IHn0].
Qed.
Lemma sum_empty n f : n <= 0 -> sum n f = 0.
Proof. intro; rewrite <- (sum_zero n); apply sum_ext; intros i _ r; lra. Qed.
Lemma sum_last n m f : whole m -> 0 <= m /\ n = m + 1 -> sum n f = sum m f + f m.
Proof. intros w [H ->]; destruct (index_nat m w H) as [k ->]; rewrite <- S_INR; apply sum_next. Qed.
Lemma sum_one n : whole n -> sum n (fun _ => 1) = Rmax n 0.
Proof.
  intro w; unfold Rmax; destruct Rle_dec; [now apply sum_empty |].
  destruct (index_nat n w) as [k ->]; [lra |]; clear; induction k; [apply sum_empty; simpl; lra |].
  now rewrite sum_next, IHk, S_INR.
Qed.
Lemma sum_at n v f : whole v ->
  sum n (fun i => when (i = v) (f i) 0) = when (0 <= v /\ v < n) 1 0 * f v.
Proof.
  intro w; destruct (classic (0 <= v /\ v < n)) as [[A B] | N].
  - rewrite when_true by auto; destruct (index_nat v w A) as [j ->]; apply count_spec in B.
    assert (Z : forall k, (k <= j)%nat -> sum_first k (fun i => when (i = INR j) (f i) 0) = 0).
    { induction k; intro; simpl; auto. rewrite IHk, when_false; [ring | apply not_INR |]; lia. }
    unfold sum; induction B; [simpl; rewrite Z, when_true; auto; ring |].
    simpl; rewrite IHB, when_false; [ring | apply not_INR; lia].
  - rewrite when_false, Rmult_0_l by auto; transitivity (sum n (fun _ => 0)); [| apply sum_zero].
    apply sum_ext; intros i _ r; apply when_false; now intros ->.
Qed.
Lemma when_scale P a : when P a 0 = a * when P 1 0.
Proof. destruct (classic P); [rewrite !when_true | rewrite !when_false]; auto; ring. Qed.
Lemma eq_swap (a b : R) : (a = b) = (b = a). Proof. apply iff_eq; split; auto. Qed.
Lemma sum_pick n v f : whole v -> sum n (fun i => identity i v * f i) = when (0 <= v /\ v < n) 1 0 * f v.
Proof.
  intro w; rewrite <- sum_at by auto; apply sum_ext; intros i _ _.
  rewrite (when_scale _ (f i)); apply Rmult_comm.
Qed.
Lemma sum_picks_left n v f g : whole v ->
  sum n (fun i => when (i = v) (f i) 0 * g i) = when (0 <= v /\ v < n) 1 0 * (f v * g v).
Proof.
  intro w; rewrite <- (sum_pick n v (fun i => f i * g i) w); apply sum_ext; intros i _ _.
  unfold identity; rewrite (when_scale _ (f i)); ring.
Qed.
Lemma sum_picks_right n v f g : whole v ->
  sum n (fun i => when (v = i) (f i) 0 * g i) = when (0 <= v /\ v < n) 1 0 * (f v * g v).
Proof. intro w; rewrite <- sum_picks_left by auto; apply sum_ext; intros i _ _; now rewrite (eq_swap v i). Qed.
Lemma sum_single f : sum 1 f = f 0.
Proof. rewrite (sum_last 1 0), sum_empty; try lra; apply whole_number. Qed.
Lemma sum_pad n m f : n <= m -> sum n f = sum m (fun i => when (i < n) (f i) 0).
Proof.
  intro H; assert (L : (count n <= count m)%nat).
  { apply Nat.nlt_ge; rewrite count_spec; intro. assert (count m < count m)%nat by (apply count_spec; lra). lia. }
  unfold sum at 2; induction L; [apply sum_ext; intros i _ r; now rewrite when_true |].
  simpl; rewrite <- IHL, when_false; [ring | rewrite <- count_spec; lia].
Qed.

Lemma minimum_ext n f g : each n (fun i => f i = g i) -> minimum n f = minimum n g.
Proof.
  intro E; unfold minimum; f_equal; apply pointwise; intro x; rewrite !some_meaning.
  f_equal; [f_equal |]; apply each_ext; intros i w r; now rewrite E.
Qed.
Lemma minimum_spec n f :
  each n (fun i => minimum n f <= f i) /\ (1 <= n -> ~ each n (fun i => minimum n f <> f i)).
Proof.
  assert (H : 0 < n -> some n (fun i => minimum n f = f i) /\ each n (fun i => minimum n f <= f i)).
  { intro N; unfold minimum; apply the_spec; apply (count_spec n 0) in N.
    assert (exists j, (j < count n)%nat /\ forall k, (k < count n)%nat -> f (INR j) <= f (INR k)) as (j & A & B).
    { induction N as [| m _ (j & A & B)]; [exists O; split; auto; intros [|] ?; [lra | lia] |].
      destruct (Rle_dec (f (INR j)) (f (INR m))); [exists j | exists m]; (split; [lia |]); intros k L;
        (destruct (Nat.eq_dec k m) as [-> |]; [| assert (K : (k < m)%nat) by lia; apply B in K]); lra. }
    exists (f (INR j)); split; [exists (INR j) | now apply each_nat].
    repeat split; [apply whole_nat | apply pos_INR | now apply count_spec]. }
  split; [intros i w r; apply H; auto; lra | intro; rewrite <- some_meaning; apply H; lra].
Qed.

Lemma form_ext n A B y : equal n n A B -> form n A y = form n B y.
Proof. intro E; apply sum_ext; intros i w r; f_equal; apply sum_ext; intros j v s; now rewrite E. Qed.
Lemma symmetric_ext n A B : equal n n A B -> equal n n A (transpose A) = equal n n B (transpose B).
Proof.
  intro E; apply each_ext; intros i w r; apply each_ext; intros j v s.
  unfold transpose; now rewrite (E i w r j v s), (E j v s i w r).
Qed.
Lemma definite_ext n A B : equal n n A B -> definite n A = definite n B.
Proof.
  intro E; unfold definite; rewrite (symmetric_ext n A B E).
  now rewrite (pointwise _ _ (fun y => form_ext n A B y E) : form n A = form n B).
Qed.
Lemma semidefinite_ext n A B : equal n n A B -> semidefinite n A = semidefinite n B.
Proof.
  intro E; unfold semidefinite; rewrite (symmetric_ext n A B E).
  now rewrite (pointwise _ _ (fun y => form_ext n A B y E) : form n A = form n B).
Qed.
Lemma inverse_ext n A B i j : equal n n A B -> inverse n A i j = inverse n B i j.
Proof.
  intro E; unfold inverse.
  apply (f_equal (fun P => the (fun _ => 0) P i)), pointwise; intro x; apply each_ext; intros k w r.
  f_equal; apply sum_ext; intros l v s; now rewrite E.
Qed.
Lemma lambda_max_ext n A B : equal n n A B -> lambda_max n A = lambda_max n B.
Proof. intro E; unfold lambda_max; now rewrite (pointwise _ _ (fun y => form_ext n A B y E)). Qed.
Lemma determinant_ext n A B : equal n n A B -> determinant n A = determinant n B.
Proof.
  intro E; assert (H : forall i j, (i < count n)%nat -> (j < count n)%nat -> A (INR i) (INR j) = B (INR i) (INR j)).
  { intros i j I J; exact (proj1 (each_nat _ _) (proj1 (each_nat _ _) E i I) j J). }
  clear E; unfold determinant; revert A B H; induction (count n) as [| k IH]; intros A B H; auto.
  cbn [by_minors]; rewrite <- (count_nat (S k)); apply sum_ext, each_nat; rewrite count_nat; intros c C.
  f_equal; [f_equal; apply (H O); lia |]; apply IH; intros i j I J; rewrite <- !S_INR.
  unfold when; destruct ClassicalEpsilon.excluded_middle_informative; apply H; lia.
Qed.
Lemma point_of_ext n x y : each n (fun i => x i = y i) -> point_of n x = point_of n y.
Proof.
  intro E; apply pointwise; intro i; apply ite_ext; auto; intros [? ?]; auto.
Qed.
Lemma point_of_at n x i : whole i -> point_of n x i = when (0 <= i /\ i < n) (x i) 0.
Proof. intro; apply ite_ext; auto; apply iff_eq; tauto. Qed.
Lemma squares_nonnegative n y : 0 <= sum n (fun i => y i * y i).
Proof. apply sum_nonnegative; intros i _ _; apply square. Qed.
Lemma definite_semidefinite n A : definite n A -> semidefinite n A.
Proof.
  intros [Y P]; split; auto; intro y; destruct (squares_nonnegative n y) as [H | H]; [left; auto | right].
  assert (Z : each n (fun i => y i = 0)).
  { apply each_count; unfold sum in H; induction (count n) as [| k IH]; [apply each_none |].
    pose proof (squares_nonnegative (INR k) y) as Q; unfold sum in Q; rewrite count_nat in Q.
    simpl in H; pose proof (square (y (INR k))); apply each_next; split; [apply IH |]; nra. }
  rewrite <- (sum_zero n); apply sum_ext; intros i w r; rewrite Z; auto; ring.
Qed.

Lemma semidefinite_symmetric n A : semidefinite n A -> each n (fun i => each n (fun j => A i j = A j i)).
Proof. now intros [H _]. Qed.
Lemma definite_symmetric n A : definite n A -> each n (fun i => each n (fun j => A i j = A j i)).
Proof. now intros [H _]. Qed.
Lemma semidefinite_form n A y : semidefinite n A -> 0 <= form n A y. Proof. now intros [_ H]. Qed.
Lemma definite_form n A y :
  definite n A -> 0 <= form n A y /\ (0 < sum n (fun i => y i * y i) -> 0 < form n A y).
Proof. intro D; split; [now apply definite_semidefinite | apply D]. Qed.
Lemma semidefinite_by_form n A : equal n n A (transpose A) -> (forall y, 0 <= form n A y) -> semidefinite n A.
Proof. now split. Qed.
Lemma definite_by_form n A :
  equal n n A (transpose A) -> (forall y, 0 < sum n (fun i => y i * y i) -> 0 < form n A y) -> definite n A.
Proof. now split. Qed.

(* A definite system has a solution, by eliminating the last unknown. *)
Definition extended k x (last : R) i := when (i < INR k) (x i) last.
Lemma sum_extended k (F : matrix) x a :
  sum (INR (S k)) (fun i => F i (extended k x a i)) = sum (INR k) (fun i => F i (x i)) + F (INR k) a.
Proof.
  rewrite sum_next; unfold extended; rewrite when_false by lra; f_equal.
  apply sum_ext; intros i _ r; now rewrite when_true.
Qed.
Lemma solvable k A : (forall y, 0 < sum (INR k) (fun i => y i * y i) -> 0 < form (INR k) A y) ->
  forall b, exists x, each (INR k) (fun i => sum (INR k) (fun j => A i j * x j) = b i).
Proof.
  induction k; intros P b; [exists b; apply each_none |].
  set (row x i := sum (INR k) (fun j => A i j * x j)).
  assert (Q : forall x a, 0 < sum (INR k) (fun i => x i * x i) + a * a ->
    0 < sum (INR k) (fun i => x i * (row x i + A i (INR k) * a)) + a * (row x (INR k) + A (INR k) (INR k) * a)).
  { intros x a H; rewrite <- (sum_extended k (fun i v => v * (row x i + A i (INR k) * a))).
    rewrite <- (sum_extended k (fun _ v => v * v)) in H; apply P in H; eapply Rlt_le_trans; [apply H | right].
    apply sum_ext; intros i _ _; now rewrite (sum_extended k (fun j v => A i j * v)). }
  assert (I : forall b, exists x, each (INR k) (fun i => row x i = b i)).
  { apply IHk; intros y H; eapply Rlt_le_trans; [apply (Q y 0); lra | right].
    rewrite Rmult_0_l, Rplus_0_r; apply sum_ext; intros i _ _; unfold row; ring. }
  destruct (I b) as [u U], (I (fun i => - A i (INR k))) as [z Z].
  assert (D : 0 < row z (INR k) + A (INR k) (INR k)).
  { pose proof (squares_nonnegative (INR k) z); specialize (Q z 1).
    rewrite (sum_ext _ (fun i => z i * (_ + _)) (fun _ => 0)), sum_zero in Q; [lra |].
    intros i w r; rewrite Z; auto; ring. }
  set (t := (b (INR k) - row u (INR k)) / (row z (INR k) + A (INR k) (INR k))).
  exists (extended k (fun j => t * z j + u j) t).
  assert (L : forall i, sum (INR k) (fun j => A i j * (t * z j + u j)) = t * row z i + row u i).
  { intro i; unfold row; rewrite <- sum_scale, <- sum_add; apply sum_ext; intros j _ _; ring. }
  apply each_next; split; [intros i w r; rewrite (sum_extended k (fun j v => A i j * v)), L, U, Z; auto; ring |].
  rewrite (sum_extended k (fun j v => A (INR k) j * v)), L; unfold t; field; lra.
Qed.
Lemma inverse_cancels n A : definite n A ->
  each n (fun i => each n (fun j => sum n (fun k => A i k * inverse n A k j) = when (i = j) 1 0)).
Proof.
  intros [_ P] i w r j _ _; revert i w r; unfold inverse.
  apply (the_spec (fun _ => 0) (fun x => each n (fun k => sum n (fun l => A k l * x l) = identity k j))).
  destruct (solvable (count n) A) with (b := fun k => identity k j) as [x H].
  - unfold form, sum in *; now rewrite count_nat.
  - exists x; apply each_count; unfold sum in *; now rewrite count_nat in H.
Qed.
Lemma inverse_symmetric n A : definite n A -> each n (fun i => each n (fun j => inverse n A i j = inverse n A j i)).
Proof.
  intro D; set (X := inverse n A).
  assert (E : each n (fun i => each n (fun j => X i j = sum n (fun k => sum n (fun l => X k j * (A k l * X l i)))))).
  { intros i w r j v s; pose proof (sum_pick n i (fun k => X k j) w) as H.
    rewrite when_true, Rmult_1_l in H by auto; rewrite <- H; apply sum_ext; intros k u q.
    rewrite sum_scale; unfold X; rewrite inverse_cancels; auto; apply Rmult_comm. }
  intros i w r j v s; rewrite (E i w r j v s), (E j v s i w r), sum_swap.
  apply sum_ext; intros k u q; apply sum_ext; intros l t p.
  rewrite (proj1 D k u q l t p); unfold transpose; ring.
Qed.

(* A recursion from l to l - 1 that stops at l <= 0 has a solution. *)
Lemma recursion {A} (goal : Prop) (default : A) (step : A -> R -> A) :
  (forall a b l, l <= 0 -> step a l = step b l) -> (forall f, (forall l, f l = step (f (l - 1)) l) -> goal) -> goal.
Proof.
  intros B G; set (go := fix go k l := match k with O => step default l | S j => step (go j (l - 1)) l end).
  apply (G (fun l => go (count l) l)); intro l; destruct (count l) as [| k] eqn:E.
  - apply B, Rnot_lt_le; intro H; apply (count_spec l 0) in H; lia.
  - replace (count (l - 1)) with k; auto.
    assert (H : forall j, (j < count (l - 1))%nat <-> (S j < count l)%nat) by (intro; rewrite !count_spec, S_INR; lra).
    pose proof (H k); pose proof (H (count (l - 1))); lia.
Qed.
